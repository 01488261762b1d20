package awssim

import (
	"cmp"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Account is an AWS account id.
type Account string

// DefaultAccount owns every access key that does not name another.
const DefaultAccount Account = "111111111111"

// Server is a running simulator. All its methods are safe for concurrent use.
type Server struct {
	// URL is the endpoint of every service.
	URL string

	options Options
	http    *http.Server

	mu           sync.Mutex
	random       *rand.Rand
	calls        []Call
	intercept    func(Call) Fault
	limiters     map[string]*rate.Limiter
	policies     map[string][]statement
	sessions     map[string]caller
	optedIn      map[string]bool
	zones        map[ZoneID]*zone
	changes      map[string]*acceptedChange
	removals     []RecordSet
	elsewhere    map[string]string
	certificates []*certificate
	domains      map[string]*customDomain
}

// exchange is one request on its way through the server.
type exchange struct {
	Call
	http *http.Request
	body []byte
	// perform runs under the server's lock and gives the reply's body.
	perform func() ([]byte, *Error)
	// encodeError gives the body for the service's protocol.
	encodeError func(*Error) []byte
	contentType string
}

// Start serves until Close.
func Start(options Options) (*Server, error) {
	listener, err := net.Listen("tcp", cmp.Or(options.Address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Server{
		URL: "http://" + listener.Addr().String(), options: options, random: rand.New(rand.NewPCG(options.Seed, 0)),
		limiters: map[string]*rate.Limiter{}, policies: map[string][]statement{}, sessions: map[string]caller{}, optedIn: map[string]bool{},
		zones: map[ZoneID]*zone{}, changes: map[string]*acceptedChange{}, elsewhere: map[string]string{}, domains: map[string]*customDomain{},
	}
	mux := http.NewServeMux()
	s.routeRoute53(mux)
	s.routeCustomDomains(mux)
	mux.Handle("POST /listRegions", s.handle(s.listRegions))
	mux.Handle("/", s.handle(func(x *exchange) {
		if x.http.Header.Get("X-Amz-Target") != "" {
			s.routeACM(x)
		} else {
			s.routeSTS(x)
		}
	}))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server.
func (s *Server) Close() { _ = s.http.Close() }

// Environment sends the AWS SDK, and so Terraform, to this simulator only.
func (s *Server) Environment() map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL":          s.URL,
		"AWS_REGION":                "us-east-1",
		"AWS_ACCESS_KEY_ID":         "simulator",
		"AWS_SECRET_ACCESS_KEY":     "simulator-secret",
		"AWS_EC2_METADATA_DISABLED": "true",
		"CHECKPOINT_DISABLE":        "1",
	}
}

// Intercept sees every later call before it has its effect. The function may
// block, and may use the server. Nil removes it.
func (s *Server) Intercept(intercept func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Calls lists the requests so far whose action matches a pattern such as "route53:*".
func (s *Server) Calls(pattern string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return !like(pattern, c.Action) })
}

// With a custom endpoint, only the signature says which region is meant.
var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/`)

func (s *Server) handle(route func(*exchange)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		x := &exchange{http: r, body: body, Call: Call{Resource: "*"}}
		if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
			who := s.identify(scope[1])
			x.Account, x.Principal, x.Region = who.account, who.principal, scope[2]
		}
		route(x)

		time.Sleep(s.options.Latency / 2)
		fault := s.observe(x.Call)
		reply, failure := []byte(nil), fault.Error
		if failure == nil {
			reply, failure = s.admitAndPerform(x)
		}
		time.Sleep(s.options.Latency / 2)
		if fault.LoseReply {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", x.contentType)
		if failure != nil {
			w.WriteHeader(failure.Status)
			reply = x.encodeError(failure)
		}
		_, _ = w.Write(reply)
	})
}

func (s *Server) observe(call Call) Fault {
	s.mu.Lock()
	s.calls = append(s.calls, call)
	intercept := s.intercept
	s.mu.Unlock()
	if intercept == nil {
		return Fault{}
	}
	return intercept(call)
}

func (s *Server) admitAndPerform(x *exchange) ([]byte, *Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure := cmp.Or(s.checkRegion(x.Call), s.authorize(x.Call), s.throttle(x.Call)); failure != nil {
		return nil, failure
	}
	return x.perform()
}

func (s *Server) pageSize(asked, limit int) int {
	return min(cmp.Or(asked, limit), limit, cmp.Or(s.options.PageSize, limit))
}

func (s *Server) randomText(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[s.random.IntN(len(alphabet))]
	}
	return string(text)
}

func (s *Server) newID(prefix string) string {
	return prefix + s.randomText("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 20)
}
