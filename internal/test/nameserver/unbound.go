package nameserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
)

// Internet is a DNS tree of its own, with a signed root.
type Internet struct {
	// Zones holds the lines of each zone that the root delegates to. Each must have its NS set.
	Zones map[string][]string
	// Bogus are those of them for which the root has a DS record that no key matches.
	Bogus []string
	// Private holds the records that only the resolver has, by the zone that they hide.
	Private map[string][]string
}

const (
	soa = "@ 60 SOA ns.root. admin.root. 1 60 60 60 60\n"

	rootConfiguration = `options {
  directory "%s"; pid-file none; session-keyfile none;
  listen-on port %d { 127.0.0.1; }; listen-on-v6 { none; };
  recursion no; notify no; dnssec-validation no; minimal-responses yes;
};
controls { };
zone "." { type primary; file "root.signed"; };
`
	unboundConfiguration = `server:
  interface: 127.0.0.1@%d
  outgoing-interface: 127.0.0.1
  do-ip6: no
  do-not-query-localhost: no
  username: ""
  chroot: ""
  pidfile: ""
  use-syslog: no
  directory: "%s"
  trust-anchor-file: "dsset-."
  trust-anchor-signaling: no
`
)

// Resolver starts BIND for the tree and a validating Unbound in front of it, and gives Unbound's address.
// A referral names no port, so Unbound is told where each zone is. The tree has no address to reach out to.
func (n Internet) Resolver(t *testing.T) string {
	dir, bindPort, unboundPort := t.TempDir(), freePort(t), freePort(t)
	root := soa + "@ 60 NS ns.root.\nns.root. 60 A 127.0.0.1\n"
	bind, unbound := fmt.Sprintf(rootConfiguration, dir, bindPort), fmt.Sprintf(unboundConfiguration, unboundPort, dir)
	for zone, records := range n.Private {
		unbound += fmt.Sprintf("  local-zone: %q static\n", zone)
		for _, record := range records {
			unbound += fmt.Sprintf("  local-data: '%s'\n", record)
		}
	}
	const stub = "stub-zone:\n  name: %q\n  stub-addr: 127.0.0.1@%d\n"
	unbound += fmt.Sprintf(stub, ".", bindPort)
	files := map[string]string{}
	for zone, lines := range n.Zones {
		files[zone] = "$TTL 60\n" + soa + strings.Join(lines, "\n") + "\n"
		root += zone + ". 60 NS ns.root.\n"
		bind += fmt.Sprintf("zone %q { type primary; file %[1]q; };\n", zone)
		unbound += fmt.Sprintf(stub, zone, bindPort)
	}
	for _, zone := range n.Bogus {
		root += zone + ". 60 DS 1 13 2 " + strings.Repeat("ab", 32) + "\n"
	}
	files["root"], files["named.conf"], files["unbound.conf"] = root, bind, unbound
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}

	must(t, program(t, dir, "dnssec-keygen", "-a", "ECDSAP256SHA256", "-f", "KSK", ".").Run())
	must(t, program(t, dir, "dnssec-signzone", "-S", "-z", "-o", ".", "root").Run())
	serve(t, program(t, dir, "named", "-g", "-c", "named.conf"), bindPort)
	serve(t, program(t, dir, "unbound", "-d", "-c", "unbound.conf"), unboundPort)
	return fmt.Sprint("127.0.0.1:", unboundPort)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) int {
	streams, packets, err := listen()
	must(t, err)
	must(t, errors.Join(streams.Close(), packets.Close()))
	return int(portOf(streams))
}

func program(t *testing.T, dir, name string, args ...string) *exec.Cmd {
	path, err := find(name)
	if err != nil && !required {
		t.Skip(err)
	}
	must(t, err)
	command := exec.CommandContext(t.Context(), path, args...)
	command.Dir = dir
	return command
}

// serve runs a server until the test ends, and waits for it to answer for the root.
func serve(t *testing.T, server *exec.Cmd, port int) {
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		reply, err := dns.Exchange(new(dns.Msg).SetQuestion(".", dns.TypeSOA), fmt.Sprint("127.0.0.1:", port))
		if err == nil && len(reply.Answer) > 0 {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatalf("%s did not start", server)
}
