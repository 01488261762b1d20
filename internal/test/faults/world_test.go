package faults

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/nameserver"
	"terraform-provider-shared/internal/test/simtest"
)

// Each domain is reached by its own route.
const (
	ownDomain        = "example.com"
	roleDomain       = "example.org"
	cloudflareDomain = "example.net"
	serverDomain     = "example.edu"

	dnsAccount awssim.Account = "222222222222"
	dnsRole    auth.RoleARN   = "arn:aws:iam::222222222222:role/dns"
)

var domains = []string{ownDomain, roleDomain, cloudflareDomain, serverDomain}

// TestMain gives AWS credentials as a CI job has them, so that getting them is a call that can fail too.
func TestMain(m *testing.M) {
	simtest.Isolate()
	debug.SetGCPercent(1000) // Thousands of short runs would otherwise spend a third of their time collecting.
	dir, err := os.MkdirTemp("", "faults")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	token := filepath.Join(dir, "token")
	if err := os.WriteFile(token, []byte("token"), 0o600); err != nil {
		panic(err)
	}
	_ = os.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", token)
	_ = os.Setenv("AWS_ROLE_ARN", "arn:aws:iam::"+string(awssim.DefaultAccount)+":role/ci")
	m.Run()
}

// world is every service, for one run. All worlds draw the same ids.
type world struct {
	t          *testing.T
	aws        *awssim.Server
	cloudflare *cloudflaresim.Server
	nameServer *nameserver.Sim
	injector   *injector

	hostedZones    []awssim.ZoneID
	cloudflareZone string
	// names gives the ARNs of zones and certificates short names, for the names of the subtests.
	names map[string]string
	// certificates holds the ARN of each by its short name.
	certificates map[string]string
}

// inWorld runs a test on virtual time, in a world whose zones are empty.
func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(2 * forever) // Shared fetches outlive their callers.
		w := &world{
			t: t,
			aws: awssim.New(awssim.Options{
				Regions: []string{"eu-west-1", "us-east-1"},
				// So that one route can say "gone" about a zone that another one reaches.
				Quirks: awssim.Quirks{ForeignZoneIsMissing: true},
			}),
			cloudflare:   cloudflaresim.New(cloudflaresim.Options{}),
			nameServer:   nameserver.NewSim(serverDomain, nameserver.SimOptions{}),
			injector:     newInjector(injection{}),
			names:        map[string]string{},
			certificates: map[string]string{},
		}
		w.addHostedZone(ownDomain, awssim.DefaultAccount)
		w.addHostedZone(roleDomain, dnsAccount)
		w.cloudflareZone = w.cloudflare.CreateZone(cloudflareDomain)
		w.aws.ResolveOutside(w.cloudflare.Lookup)
		w.aws.ResolveOutside(w.nameServer.Lookup)
		w.aws.Intercept(w.interceptAWS)
		w.nameServer.Intercept(w.interceptNameServer)
		test(w)
	})
}

func (w *world) addHostedZone(domain string, account awssim.Account) awssim.ZoneID {
	id := w.aws.CreateZone(awssim.ZoneSpec{Name: domain, Account: account})
	w.hostedZones = append(w.hostedZones, id)
	w.names["arn:aws:route53:::hostedzone/"+string(id)] = fmt.Sprint("zone", len(w.hostedZones))
	return id
}

// zoneID gives the id of a domain's first zone, as a state holds it.
func (w *world) zoneID(domain string) dns.ZoneID {
	switch domain {
	case cloudflareDomain:
		return dns.NewZoneID(setup.Cloudflare{}.Kind(), w.cloudflareZone)
	case serverDomain:
		return dns.NewZoneID(setup.RFC2136{}.Kind(), serverDomain)
	}
	return dns.ZoneID(w.hostedZones[slices.Index(domains, domain)])
}

// adjust sends everything that some settings name to this world.
func (w *world) adjust(settings *setup.Settings) {
	url := w.aws.URL
	settings.AWS.Endpoints = auth.Endpoints{Route53: url, ACM: url, STS: url, Account: url, Organizations: url}
	settings.AWS.HTTPClient, settings.AWS.Region = w.aws, "us-east-1"
	settings.AWS.MaxRetries = new(1) // Every further try would fail in the same way.
	settings.ResolverExchange = w.resolve
	for i, host := range settings.Hosts {
		settings.Hosts[i].Config = w.nameServer.Config()
		if host.Config.Kind() == (setup.Cloudflare{}).Kind() {
			settings.Hosts[i].Config = setup.Cloudflare{
				Token: cloudflaresim.Token, BaseURL: w.cloudflare.URL, HTTPClient: cloudflareClient{w},
			}
		}
	}
}

// contents are all the zones of a world, in their hosts' own terms.
type contents struct {
	route53     map[awssim.ZoneID][]awssim.RecordSet
	protections map[awssim.ZoneID]map[string]string
	cloudflare  []cloudflaresim.Record
	nameServer  []string
}

func (w *world) contents() contents {
	c := contents{
		route53:     map[awssim.ZoneID][]awssim.RecordSet{},
		protections: map[awssim.ZoneID]map[string]string{},
		cloudflare:  w.cloudflare.Records(w.cloudflareZone),
		nameServer:  strings.Split(w.nameServer.Text(), "\n"),
	}
	for _, id := range w.hostedZones {
		c.route53[id], c.protections[id] = w.aws.Records(id), w.aws.ProtectionComments(id)
	}
	return c
}

// add writes by hand, which costs far less than having the product write it all again for each run.
func (w *world) add(c contents) {
	for id, sets := range c.route53 {
		var changes []awssim.Change
		for _, set := range sets {
			changes = append(changes, awssim.Change{Action: awssim.Create, Set: set})
		}
		require.NoError(w.t, w.aws.Change(id, changes...))
		for name, comment := range c.protections[id] {
			w.aws.ProtectCNAME(id, name, comment)
		}
	}
	for _, record := range c.cloudflare {
		w.cloudflare.Add(w.cloudflareZone, record)
	}
	w.nameServer.Add(c.nameServer...)
}

// fact is one thing that a zone holds: a value, a claim, a record's origin or a protection.
type fact struct {
	zone             dns.ZoneID
	name, kind, what string
}

func (f fact) String() string { return fmt.Sprint(f.name, " ", f.kind, " ", f.what, " in ", f.zone) }

// facts leave out what differs between two runs that did the same, such as revisions and the ids of records.
type facts map[fact]bool

var unquoted = strings.NewReplacer(`" "`, "", `"`, "")

func (f facts) addValue(zone dns.ZoneID, name, kind, value string) {
	name = strings.TrimSuffix(name, ".")
	value = strings.TrimSuffix(unquoted.Replace(value), ".")
	if !strings.Contains(name, "_claims") {
		f[fact{zone: zone, name: name, kind: kind, what: value}] = true
		return
	}
	for field := range strings.FieldsSeq(value) {
		if key, what, _ := strings.Cut(field, "="); key == "claim" || key == "origin" {
			f[fact{zone: zone, name: name, kind: key, what: what}] = true
		}
	}
}

func (w *world) facts() facts {
	all, c := facts{}, w.contents()
	for id, sets := range c.route53 {
		for _, set := range sets {
			for _, value := range set.Values() {
				all.addValue(dns.ZoneID(id), set.Name, set.Type, value)
			}
		}
		for name := range c.protections[id] {
			all[fact{zone: dns.ZoneID(id), name: name, kind: "protection"}] = true
		}
	}
	for _, record := range c.cloudflare {
		all.addValue(w.zoneID(cloudflareDomain), record.Name, record.Type, record.Content)
	}
	for _, line := range c.nameServer {
		columns := strings.SplitN(line, "\t", 5)
		all.addValue(w.zoneID(serverDomain), columns[0], columns[3], columns[4])
	}
	return all
}

// without lists the facts that others lack, in order.
func (f facts) without(others facts) []fact {
	missing := slices.DeleteFunc(slices.Collect(maps.Keys(f)), func(one fact) bool { return others[one] })
	slices.SortFunc(missing, func(a, b fact) int { return strings.Compare(a.String(), b.String()) })
	return missing
}
