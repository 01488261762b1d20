package renewal_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

var (
	firstWorld = flag.Uint64("first", 1, "the first seed")
	worlds     = flag.Uint64("worlds", 2000, "how many worlds to generate")
)

const day = 24 * time.Hour

// world is one certificate, and all that ACM and DNS say about it.
type world struct {
	*simtest.Bed
	dice *rand.Rand
	spec awssim.CertificateSpec
	arn  string
	// timeIsShort and reportsTrouble are the reasons for which a certificate may fail though DNS is in order.
	// Doubtful means that ACM or DNS says something that is not known to be good.
	timeIsShort, reportsTrouble, doubtful bool
	// resolver is "public", "private" or "off".
	resolver string
	story    []string
}

func pick[T any](w *world, what string, choices ...T) T {
	choice := choices[w.dice.IntN(len(choices))]
	w.story = append(w.story, fmt.Sprintf("%s: %v", what, choice))
	return choice
}

// rarely gives one of the choices, or more often the empty string, so that many worlds are healthy.
func (w *world) rarely(what string, choices ...string) string {
	if w.dice.IntN(3) > 0 {
		return ""
	}
	return pick(w, what, choices...)
}

func (w *world) makeCertificate() {
	w.spec.Names = pick(w, "names", []string{app}, []string{"*." + app}, []string{"example.com", "*.example.com"},
		[]string{app, "www.example.net"})
	w.spec.Lifetime = pick(w, "lifetime", 198*day, 198*day, 395*day, 98*day)
	switch w.rarely("kind", "IMPORTED", "PRIVATE", "EMAIL", "HTTP", "ACME", "moved", "N2", "FUTURE", "exported",
		"exported") {
	case "IMPORTED":
		w.spec.Type = "IMPORTED"
	case "PRIVATE":
		w.spec.Type = "PRIVATE"
	case "EMAIL":
		w.spec.Method = "EMAIL"
	case "HTTP":
		w.spec.Method = "HTTP"
	case "ACME":
		w.spec.Origin = "ACME"
	case "moved":
		w.spec.SaysMethod = "EMAIL"
	case "N2":
		w.spec.Hierarchy = "N2_AMAZON_MANAGED"
	case "FUTURE":
		w.spec.Type = "FUTURE"
	case "exported":
		w.spec.Exported = true
	}
	w.arn = w.RequestCertificate(w.spec)
	w.SetStatus(w.arn, awssim.Issued, "")
	if w.rarely("use", "idle", "") != "idle" && (!w.spec.Exported || w.dice.IntN(3) == 0) {
		w.SetInUse(w.arn, true)
	}
}

func (w *world) makeHistory() {
	switch status := w.rarely("renewal", "SUCCESS", "SUCCESS", "PENDING_AUTO_RENEWAL", "PENDING_AUTO_RENEWAL", "FAILED",
		"NEW"); status {
	case "":
	case "SUCCESS":
		if w.SetRenewal(w.arn, status, w.rarely("reason", "CAA_ERROR")); w.spec.Exported && w.dice.IntN(2) == 0 {
			w.Export(w.arn)
		}
	default:
		reason := w.rarely("reason", "CAA_ERROR", "PCA_ACCESS_DENIED", "OTHER")
		w.SetRenewal(w.arn, status, reason)
		w.reportsTrouble, w.doubtful = status == "FAILED" || reason != "", status == "NEW"
	}
	lead := map[time.Duration]time.Duration{98 * day: 30 * day, 198 * day: 45 * day, 395 * day: 60 * day}[w.spec.Lifetime]
	left := w.spec.Lifetime - 10*day
	switch w.rarely("age", "due", "overdue", "last days", "expired") {
	case "due":
		left = lead - 2*day
	case "overdue":
		left, w.doubtful = lead-8*day, true
	case "last days":
		left, w.timeIsShort = 3*day, true
	case "expired":
		left, w.timeIsShort = -day, true
	}
	w.SetAge(w.arn, w.spec.Lifetime-left)
	if w.dice.IntN(20) == 0 {
		w.SetStatus(w.arn, pick(w, "status", "REVOKED", "EXPIRED", "INACTIVE", "NEW"), "")
	}
}

// put writes a set in the zone that serves its name, unless something there is in its way.
func (w *world) put(set awssim.RecordSet) {
	if zone := w.ZoneServing(set.Name); zone != "" {
		_ = w.Change(zone, awssim.Change{Action: awssim.Upsert, Set: set})
	}
}

func (w *world) cname(name, target string) { w.put(awssim.NewSet(name, "CNAME", 300, target)) }

func (w *world) weighted(name, kind, value string) {
	set := awssim.NewSet(name, kind, 300, value)
	set.SetIdentifier, set.Weight = "only", new(int64(1))
	w.put(set)
}

func (w *world) makeRecords() {
	for i, domain := range w.spec.Names {
		record := w.spec.Record(domain)
		link := func(zone string, n int) string { return fmt.Sprintf("link%d-%d.%s", i, n, zone) }
		switch how := w.rarely("record", "missing", "wrong", "chain", "chain outside", "long chain", "broken chain",
			"weighted"); how {
		case "":
			w.cname(record.Name, record.Value)
		case "wrong":
			w.cname(record.Name, "_0.acm-validations.aws")
		case "weighted":
			w.weighted(record.Name, "CNAME", record.Value)
		case "chain", "chain outside", "long chain", "broken chain":
			from := record.Name
			for n := range map[string]int{"chain": 4, "chain outside": 1, "long chain": 5, "broken chain": 1}[how] {
				next := link(map[bool]string{true: "example.net", false: "example.com"}[how == "chain outside"], n)
				w.cname(from, next)
				from = next
			}
			if how != "broken chain" {
				w.cname(from, record.Value)
			}
		}
	}
}

func (w *world) makeCAA() {
	const vendor = "site.vendor.example.net"
	switch w.rarely("the name", "CNAME", "CNAME in reach", "weighted", "wildcard", "wildcard CNAME to a wildcard") {
	case "CNAME":
		w.cname(app, vendor)
	case "CNAME in reach":
		w.cname(app, "site.example.com")
	case "weighted":
		w.weighted(app, "CNAME", vendor)
	case "wildcard":
		w.cname("*.example.com", vendor)
	case "wildcard CNAME to a wildcard":
		w.cname(app, "a.sites.example.com")
		w.cname("*.sites.example.com", vendor)
	}
	for _, name := range []string{"example.com", app, vendor, "site.example.com", "example.net"} {
		if values := w.rarely("CAA at "+name, `0 issue "amazon.com"`, `0 issue "other.example"`, `0 iodef "mailto:a@b.c"`,
			`0 issue "amazon.com"|0 issuewild ";"`, `0 issue "amazontrust.com"|128 tbs "x"`, "", "", ""); values != "" {
			w.put(awssim.NewSet(name, "CAA", 300, strings.Split(values, "|")...))
		}
	}
}

// changeDelegations comes last, so that the zones in reach still hold what they did.
func (w *world) changeDelegations() {
	copyTo := func(zone awssim.ZoneID) {
		whole := pick(w, "copied", true, false)
		for _, set := range w.Records(w.Zone) {
			if whole {
				_ = w.Change(zone, awssim.Change{Action: awssim.Upsert, Set: set})
			}
		}
	}
	const foreignAccount = "999999999999"
	switch how := w.rarely("delegation", "moved", "moved and edited", "twin", "idle twin", "suspended", "broken",
		"child away",
		"idle child"); how {
	case "moved", "moved and edited", "twin", "idle twin":
		account := map[bool]awssim.Account{true: foreignAccount}[strings.HasPrefix(how, "moved")]
		next := w.CreateZone(awssim.ZoneSpec{Name: "example.com", Account: account})
		if copyTo(next); how != "idle twin" {
			w.Register(next)
		}
		if how == "moved and edited" {
			w.Put("example.com", "NS", w.NameServers(next)...)
		}
		w.doubtful = w.doubtful || account != ""
	case "suspended":
		w.FailDomain("example.com", wire.RcodeNameError)
	case "broken":
		w.FailDomain(pick(w, "domain", "example.com", "example.net"), wire.RcodeServerFailure)
	case "child away":
		child := w.CreateZone(awssim.ZoneSpec{Name: app, Account: foreignAccount})
		copyTo(child)
		_ = w.Delegate(w.Zone, child)
	case "idle child":
		w.CreateZone(awssim.ZoneSpec{Name: app})
	}
}

func (w *world) verdict() fleet.Assessed {
	settings := setup.Settings{AWS: w.AWS("key"), Resolver: publicdns.Off, ResolverExchange: w.Exchange}
	settings.Policy.Regions = []certs.Region{"us-east-1"}
	switch w.resolver = pick(w, "resolver", "public", "public", "public", "off", "private"); w.resolver {
	case "off":
		settings.ResolverExchange = nil
	case "private":
		w.CreateZone(awssim.ZoneSpec{Name: "example.com", Private: true})
		w.ResolveInside(true)
	}
	accounts, err := setup.ConnectAccounts(w.T.Context(), settings, setup.Reach{})
	require.NoError(w.T, err)
	survey := fleet.New(accounts.Engine)
	survey.Read(w.T.Context(), fleet.Scope{})
	all := survey.Renewals(w.T.Context(), time.Time{})
	if len(all) == 0 { // It is dead and unused.
		return fleet.Assessed{Verdict: renewal.NotRenewing}
	}
	require.Len(w.T, all, 1)
	return all[0]
}

// check is exact with a public resolver. Without one, it allows for what only that could show.
func (w *world) check(got fleet.Assessed) {
	renews, public := w.WouldRenew(w.arn), w.resolver == "public"
	told := func(words ...string) bool {
		return slices.ContainsFunc(w.story, func(line string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
		})
	}
	unseen := !public && told("delegation: moved", "suspended", "broken") || w.resolver == "off" &&
		told("CAA at example.net") ||
		w.resolver == "private" && told("twin", "child away", "the name: ", "weighted")
	excuse := w.timeIsShort || w.reportsTrouble
	var breach string
	switch {
	case got.Verdict == renewal.WillRenew && (excuse || told("overdue", "renewal: NEW")) && !told("status:"):
		breach = "ACM shows trouble"
	case got.Verdict == renewal.WillRenew && !renews && !unseen:
		breach = "ACM does not renew it"
	case got.Verdict == renewal.WillFail && renews && !excuse && !unseen:
		breach = "ACM renews it"
	case got.Verdict != renewal.WillRenew && renews && public && !excuse && !w.doubtful:
		breach = "it is healthy"
	case got.Verdict != renewal.WillFail && got.Active() && w.timeIsShort && !told("status:"):
		breach = "its time is short"
	}
	assert.Empty(w.T, breach, "the verdict is %s: %+v\n%s", got.Verdict, got.Problems, strings.Join(w.story, "\n"))
}

func TestTheVerdictAgreesWithACM(t *testing.T) {
	var mu sync.Mutex
	seen := map[renewal.Verdict]int{}
	t.Cleanup(func() {
		if t.Log(seen); *worlds >= 1000 {
			assert.Len(t, seen, len(renewal.Verdicts))
		}
	})
	const shards = 4
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			for seed := *firstWorld + shard; seed < *firstWorld+*worlds && !t.Failed(); seed += shards {
				options := awssim.Options{Seed: seed, Quirks: awssim.Quirks{ExportedResets: seed%3 == 0}}
				simtest.Virtual(t, awssim.New(options), func(b *simtest.Bed) {
					w := &world{Bed: b, dice: rand.New(rand.NewPCG(seed, 0))}
					foreign(b, "example.net")
					w.story = []string{fmt.Sprintf("replay with: -run AgreesWithACM -first %d -worlds 1", seed)}
					w.makeCertificate()
					w.makeHistory()
					w.makeRecords()
					w.makeCAA()
					w.changeDelegations()
					got := w.verdict()
					w.check(got)
					mu.Lock()
					defer mu.Unlock()
					seen[got.Verdict]++
				})
			}
		})
	}
}
