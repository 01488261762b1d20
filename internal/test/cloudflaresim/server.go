// Package cloudflaresim is a stand-in for the DNS part of Cloudflare's API. It
// follows Cloudflare's documents and shares no code with the product. What
// those leave open is a switch in [Options].
//
// It knows one token and the free plan's limits. It has no PUT, PATCH or cursors.
package cloudflaresim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"terraform-provider-shared/internal/test/inprocess"
)

// Token is the one that the simulator accepts.
const Token = "cloudflare-s3cr3t-token"

const (
	callsPerWindow = 1_200
	window         = 5 * time.Minute
)

// Options choose among the behaviours that are not documented. The zero value is the kindest.
type Options struct {
	Latency time.Duration
	// IgnoreMissingIDs lets a batch delete a record that does not exist.
	IgnoreMissingIDs bool
	// Unisolated is the time between the check of a batch and its effect, in which others pass their check too.
	Unisolated time.Duration
	// ReadLag is how old a list is.
	ReadLag time.Duration
	// RateLimits turns on the documented 1,200 calls in five minutes.
	RateLimits bool
	// PageSize, if set, cuts every list short.
	PageSize int
}

// Server is safe for concurrent use.
type Server struct {
	// URL is the base of the API.
	URL string

	options  Options
	handler  http.Handler
	listener *httptest.Server

	mu           sync.Mutex
	zones        []*zone
	ids          int
	calls        []time.Time
	blockedUntil time.Time
	failing      bool
}

// New makes a simulator that listens nowhere. Reach it with [Server.Do].
func New(options Options) *Server {
	s := &Server{URL: "http://127.0.0.1:1/client/v4", options: options}
	mux := http.NewServeMux()
	mux.Handle("GET /client/v4/zones", s.handle(s.listZones))
	for pattern, perform := range map[string]func(*http.Request, *zone) reply{
		"GET /client/v4/zones/{zone}":                    func(_ *http.Request, z *zone) reply { return reply{Result: z} },
		"GET /client/v4/zones/{zone}/dns_settings":       func(_ *http.Request, z *zone) reply { return reply{Result: z.settings} },
		"GET /client/v4/zones/{zone}/dns_records":        s.listRecords,
		"POST /client/v4/zones/{zone}/dns_records/batch": s.batch,
	} {
		mux.Handle(pattern, s.handle(func(r *http.Request) reply {
			if z := s.zone(r.PathValue("zone")); z != nil {
				return perform(r, z)
			}
			return failure(http.StatusNotFound, 7003, "Could not route to the zone, perhaps your object identifier is invalid?")
		}))
	}
	s.handler = mux
	return s
}

// Start serves on loopback until Close.
func Start(options Options) *Server {
	s := New(options)
	s.listener = httptest.NewServer(s.handler)
	s.URL = s.listener.URL + "/client/v4"
	return s
}

// Close stops a server that was started.
func (s *Server) Close() { s.listener.Close() }

// Do is an HTTP client with no network in between.
func (s *Server) Do(request *http.Request) (*http.Response, error) {
	return inprocess.Do(s.handler, request)
}

// Environment sends the provider to this simulator.
func (s *Server) Environment() map[string]string {
	return map[string]string{"CLOUDFLARE_API_TOKEN": Token, "CLOUDFLARE_BASE_URL": s.URL}
}

// Requests counts the calls so far.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.calls)
}

// Block answers 429 for a while, as if another program had used up the rate.
func (s *Server) Block(span time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blockedUntil = time.Now().Add(span)
}

// Fail answers 503 to every call, or ends that.
func (s *Server) Fail(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing = on
}

type apiError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type pageInfo struct {
	Page  int `json:"page"`
	Pages int `json:"total_pages"`
	Total int `json:"total_count"`
}

type reply struct {
	Success bool       `json:"success"`
	Errors  []apiError `json:"errors"`
	Result  any        `json:"result"`
	Info    *pageInfo  `json:"result_info,omitempty"`

	status int
}

func failure(status, code int, message string) reply {
	return reply{Errors: []apiError{{code, message}}, status: status}
}

func (s *Server) handle(perform func(*http.Request) reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(s.options.Latency / 2)
		s.mu.Lock()
		answer, admitted := s.admit(w, r)
		if admitted {
			answer = perform(r)
		}
		answer.Success = answer.status == 0
		body, _ := json.Marshal(answer)
		s.mu.Unlock()
		time.Sleep(s.options.Latency / 2)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(answer.status, http.StatusOK))
		_, _ = w.Write(body)
	})
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request) (reply, bool) {
	s.calls = append(s.calls, time.Now())
	if count := len(s.calls); s.options.RateLimits && count > callsPerWindow && time.Since(s.calls[count-1-callsPerWindow]) < window {
		s.blockedUntil = slices.MaxFunc([]time.Time{s.blockedUntil, time.Now().Add(window)}, time.Time.Compare)
	}
	switch left := time.Until(s.blockedUntil); {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		return failure(http.StatusForbidden, 9109, "Invalid access token"), false
	case s.failing:
		return failure(http.StatusServiceUnavailable, 10001, "Service unavailable"), false
	case left > 0:
		w.Header().Set("Retry-After", fmt.Sprint(int(left.Seconds())+1))
		return failure(http.StatusTooManyRequests, 971, "Please wait and consider throttling your request speed"), false
	}
	return reply{}, true
}

func paged[T any](s *Server, r *http.Request, items []T, byDefault, limit int) reply {
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	if size > limit {
		return failure(http.StatusBadRequest, 1004, "per_page is too large")
	}
	size, page = cmp.Or(s.options.PageSize, size, byDefault), max(page, 1)
	info := &pageInfo{page, (len(items) + size - 1) / size, len(items)}
	return reply{Result: append([]T{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...), Info: info}
}

func (s *Server) listZones(r *http.Request) reply {
	name := r.URL.Query().Get("name")
	return paged(s, r, slices.DeleteFunc(slices.Clone(s.zones), func(z *zone) bool {
		return name != "" && !strings.EqualFold(name, z.Name)
	}), 20, 50)
}
