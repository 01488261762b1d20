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

	"terraform-provider-shared/internal/test/inprocess"
	"terraform-provider-shared/internal/test/truedns"
)

// Account is an AWS account id.
type Account string

// DefaultAccount owns every access key that does not name another.
const DefaultAccount Account = "111111111111"

// Server is a running simulator. All its methods are safe for concurrent use.
type Server struct {
	// URL is the endpoint of every service.
	URL string
	// Resolver is the address of the resolver, or "off".
	Resolver string

	options  Options
	http     *http.Server
	resolver net.PacketConn

	mu        sync.Mutex
	random    *rand.Rand
	calls     []Call
	intercept func(Call) Fault
	limiters  map[string]*rate.Limiter
	policies  map[string][]statement
	sessions  map[string]caller
	optedIn   map[string]bool
	flaws     map[string]KeyFlaw
	members   map[Account]string
	zones     map[ZoneID]*zone
	changes   map[string]*acceptedChange
	removals  []RecordSet
	dns       *truedns.DNS
	// inside means that the resolver sees the private zones.
	inside       bool
	elsewhere    map[nameAndType][]string
	outside      []func(name, kind string) []string
	queries      int
	throttled    int
	olderRate    bool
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

// New makes a simulator that listens nowhere. Reach it with [Server.Do].
func New(options Options) *Server {
	s := &Server{
		URL: "http://127.0.0.1:1", Resolver: "off", options: options, random: rand.New(rand.NewPCG(options.Seed, 0)),
		limiters: map[string]*rate.Limiter{}, policies: map[string][]statement{},
		sessions: map[string]caller{}, optedIn: map[string]bool{},
		zones: map[ZoneID]*zone{}, changes: map[string]*acceptedChange{}, domains: map[string]*customDomain{},
		flaws: map[string]KeyFlaw{}, elsewhere: map[nameAndType][]string{},
		members: map[Account]string{DefaultAccount: "ACTIVE"},
	}
	s.dns = s.newDNS()
	mux := http.NewServeMux()
	s.routeRoute53(mux)
	s.routeCustomDomains(mux)
	mux.Handle("POST /listRegions", s.handle(s.listRegions))
	mux.Handle("/", s.handle(func(x *exchange) {
		switch x.http.Header.Get("X-Amz-Target") {
		case "":
			s.routeSTS(x)
		case "AWSOrganizationsV20161128.ListAccounts":
			s.listAccounts(x)
		default:
			s.routeACM(x)
		}
	}))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	return s
}

// Start serves AWS and a resolver on loopback until Close.
func Start(options Options) (*Server, error) {
	listener, err := net.Listen("tcp", cmp.Or(options.Address, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := New(options)
	s.URL = "http://" + listener.Addr().String()
	go func() { _ = s.http.Serve(listener) }()
	return s, s.ServeResolver()
}

// Close stops the server.
func (s *Server) Close() {
	_ = s.http.Close()
	if s.resolver != nil {
		_ = s.resolver.Close()
	}
}

// Do is an HTTP client with no network in between, for tests on virtual time.
func (s *Server) Do(request *http.Request) (*http.Response, error) {
	return inprocess.Do(s.http.Handler, request)
}

// Environment sends the AWS SDK, and so Terraform, to this simulator only.
func (s *Server) Environment() map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL":          s.URL,
		"AWS_REGION":                "us-east-1",
		"AWS_ACCESS_KEY_ID":         "simulator",
		"AWS_SECRET_ACCESS_KEY":     "simulator-secret",
		"AWS_EC2_METADATA_DISABLED": "true",
		"CHECKPOINT_DISABLE":        "1",
		"SHARED_RESOLVER":           s.Resolver,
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
		// On virtual time, two timers that are due when they are made can crash the race detector.
		if fault.Delay > 0 {
			select {
			case <-time.After(fault.Delay):
			case <-r.Context().Done():
				return
			}
		}
		if fault.Impostor != nil {
			w.WriteHeader(fault.Impostor.Status)
			_, _ = io.WriteString(w, fault.Impostor.Body)
			return
		}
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
	if failure := Rejection(x.Call, s.flaws[x.Principal]); failure != nil {
		return nil, failure
	}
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
