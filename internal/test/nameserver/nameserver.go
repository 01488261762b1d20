// Package nameserver runs a real BIND or Knot on loopback, with recursion off, as the primary of one zone.
package nameserver

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
)

// The TSIG key that may update and transfer the zone.
const (
	KeyName   = "test"
	KeySecret = "czNjcjN0LXRzaWcta2V5LXMzY3IzdC10c2lnLWtleSE="
)

// Program is a name server's executable.
type Program string

// The programs.
const (
	BIND Program = "named"
	Knot Program = "knotd"
)

var configurations = map[Program]string{
	BIND: `options {
  directory "DIR"; pid-file none; session-keyfile none;
  listen-on port PORT { 127.0.0.1; }; listen-on-v6 { none; };
  recursion no; notify no; dnssec-validation no;
};
controls { };
key "KEY" { algorithm hmac-sha256; secret "SECRET"; };
zone "ZONE" {
  type primary; file "zone";
  update-policy { grant KEY zonesub CNAME TXT CAA; };
  allow-transfer { key KEY; };
};
`,
	Knot: `server:
  rundir: DIR
  listen: 127.0.0.1@PORT
database:
  storage: DIR
key:
  - id: KEY
    algorithm: hmac-sha256
    secret: SECRET
acl:
  - id: updates
    key: KEY
    action: [update, transfer]
zone:
  - domain: ZONE
    file: DIR/zone
    acl: updates
`,
}

// Server is a running name server.
type Server struct {
	Zone string
	Port uint16

	process *exec.Cmd
}

// ErrMissing says that the program is not installed.
var ErrMissing = errors.New("the name server is not installed")

// Start serves a zone with these further lines in its file, from an empty folder.
func Start(program Program, dir, zone string, lines ...string) (*Server, error) {
	path, err := exec.LookPath(string(program))
	if err != nil {
		path, err = exec.LookPath(filepath.Join("/usr/sbin", string(program)))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", ErrMissing, program)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Zone: zone, Port: uint16(free.Addr().(*net.TCPAddr).Port)}
	fill := strings.NewReplacer("DIR", dir, "PORT", fmt.Sprint(s.Port), "KEY", KeyName, "SECRET", KeySecret, "ZONE", zone)
	records := "$TTL 77\n@ SOA ns admin 1 3600 600 86400 60\n@ NS ns\nns A 127.0.0.1\n" + strings.Join(lines, "\n") + "\n"
	config := filepath.Join(dir, "config")
	err = errors.Join(free.Close(),
		os.WriteFile(config, []byte(fill.Replace(configurations[program])), 0o600),
		os.WriteFile(filepath.Join(dir, "zone"), []byte(records), 0o600))
	if err != nil {
		return nil, err
	}
	s.process = exec.Command(path, "-c", config)
	if program == BIND {
		s.process.Args = append(s.process.Args, "-g")
	}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	for range 200 {
		if len(s.Lookup(zone, "SOA")) > 0 {
			return s, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	s.Close()
	return nil, fmt.Errorf("%s did not start; run it with -c %s to see why", path, config)
}

// For starts a server for one test. Without the program it skips the test, unless SHARED_TEST_NEED_BIND is set.
func For(t *testing.T, program Program, zone string, lines ...string) *Server {
	s, err := Start(program, t.TempDir(), zone, lines...)
	if errors.Is(err, ErrMissing) && (program != BIND || os.Getenv("SHARED_TEST_NEED_BIND") == "") {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops the server.
func (s *Server) Close() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// Address is its host and port.
func (s *Server) Address() string { return fmt.Sprint("127.0.0.1:", s.Port) }

// Environment sends the provider to this server.
func (s *Server) Environment() map[string]string {
	return map[string]string{
		"DNS_UPDATE_SERVER": "127.0.0.1", "DNS_UPDATE_PORT": fmt.Sprint(s.Port), "DNS_UPDATE_KEYNAME": KeyName, "DNS_UPDATE_KEYSECRET": KeySecret,
	}
}

// Lookup gives what a query shows of a name and type.
func (s *Server) Lookup(name, kind string) (values []string) {
	reply, _, err := (&dns.Client{Net: "tcp"}).Exchange(new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.StringToType[kind]), s.Address())
	if err != nil {
		return nil
	}
	for _, record := range reply.Answer {
		if record.Header().Rrtype == dns.StringToType[kind] {
			values = append(values, strings.TrimPrefix(record.String(), record.Header().String()))
		}
	}
	return values
}

// Text is the whole zone but its SOA, for comparing it with an earlier state.
func (s *Server) Text() string {
	request := new(dns.Msg).SetAxfr(dns.Fqdn(s.Zone)).SetTsig(KeyName+".", dns.HmacSHA256, 300, time.Now().Unix())
	envelopes, err := (&dns.Transfer{TsigSecret: map[string]string{KeyName + ".": KeySecret}}).In(request, s.Address())
	if err != nil {
		panic(err)
	}
	var lines []string
	for envelope := range envelopes {
		for _, record := range envelope.RR {
			if record.Header().Rrtype != dns.TypeSOA {
				lines = append(lines, record.String())
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
