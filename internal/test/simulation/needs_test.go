package simulation

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const foreignAccount = "999999999999"

var (
	// The last of needsDomains is an alias of one of the others.
	needsDomains = []string{"example.com", "app.example.com", "a.app.example.com", "www.example.com"}
	caaChoices   = []string{
		`0 issue "amazon.com"`, `0 issuewild "amazon.com"`, `0 issue "letsencrypt.org"`, `0 issuewild "letsencrypt.org"`,
	}
)

// neighbours are teams and an operator who take turns in one zone. No step of theirs may
// stop another's certificate from renewing in true DNS.
type neighbours struct {
	*simtest.Bed
	dice *rand.Rand
	// chains has the CNAMEs that validate each domain.
	chains map[string][]dns.Record
	// watched are the certificates that must go on renewing, and whether each is in use.
	watched       map[string]bool
	teams         []claims.Holder
	certificateOf map[ledger.ClaimID]string
	trace         []string
}

func TestNoStepStopsARenewal(t *testing.T) {
	for seed := *first; seed < *first+*stories; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simtest.Virtual(t, awssim.New(awssim.Options{Seed: seed}), func(b *simtest.Bed) {
				n := newNeighbours(b, seed)
				for range 25 {
					before := n.renewing()
					pick(n.dice, n.addCertificate, n.addCertificate, n.addCAA, n.addCAA, n.destroy, n.destroy, n.operate)()
					after := n.renewing()
					for _, arn := range before {
						_, watched := n.watched[arn]
						require.True(b.T, !watched || slices.Contains(after, arn), "%s no longer renews after:\n%s",
							arn, strings.Join(n.trace, "\n"))
					}
				}
			})
		})
	}
}

func newNeighbours(b *simtest.Bed, seed uint64) *neighbours {
	n := &neighbours{
		Bed: b, dice: rand.New(rand.NewPCG(seed, 1)), chains: map[string][]dns.Record{}, watched: map[string]bool{},
		certificateOf: map[ledger.ClaimID]string{},
	}
	for _, domain := range needsDomains {
		name, target := simtest.Proof(domain)
		names := []dns.Name{dns.CanonicalName(name)}
		links := []dns.Name{names[0] + ".validation.example.com", "link." + dns.Name(domain)}
		n.dice.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
		names = append(append(names, links[:n.dice.IntN(3)]...), dns.CanonicalName(target))
		for i, name := range names[:len(names)-1] {
			n.chains[domain] = append(n.chains[domain], dns.Record{Name: name, Type: dns.CNAME, Value: string(names[i+1])})
		}
	}
	b.Put("www.example.com", "CNAME", "lb.example.com")
	b.Put("lb.example.com", "CNAME", pick(n.dice, needsDomains[:3]...))
	n.apply(certs.ARN{}, dns.Record{Name: "example.com", Type: dns.TXT, Value: "v=spf1 -all"})
	n.teams = nil
	// Another account has a certificate, in a child zone of its own or in ours.
	home := b
	if n.dice.IntN(3) == 0 {
		return n
	} else if n.dice.IntN(2) == 0 {
		home = b.In(b.CreateZone(awssim.ZoneSpec{Name: "dev.example.com", Account: foreignAccount}))
		require.NoError(b.T, b.Delegate(b.Zone, home.Zone))
	}
	spec := awssim.CertificateSpec{Names: []string{pick(n.dice, "", "*.") + "dev.example.com"}, Account: foreignAccount}
	home.Put(spec.Record(spec.Names[0]).Name, "CNAME", spec.Record(spec.Names[0]).Value)
	n.watched[b.Serving(spec)] = true
	return n
}

// renewing asks of each certificate whether it would renew, were it in use.
func (n *neighbours) renewing() (arns []string) {
	for arn, inUse := range n.watched {
		if n.SetInUse(arn, true); n.WouldRenew(arn) {
			arns = append(arns, arn)
		}
		n.SetInUse(arn, inUse)
	}
	return arns
}

func (n *neighbours) engine() *claims.Engine {
	engine, err := setup.Connect(n.T.Context(), setup.Settings{AWS: n.AWS("simulator"), Resolver: "off"})
	require.NoError(n.T, err)
	return engine
}

func (n *neighbours) apply(certificate certs.ARN, records ...dns.Record) {
	engine := n.engine()
	holder := claims.Holder{ID: engine.NewClaimID(), Owner: ledger.Owner(fmt.Sprint("team", len(n.trace)))}
	holder.Certificate = certificate
	result, err := engine.Reconcile(n.T.Context(), claims.Request{
		Holder: holder, Wanted: claims.Remember(records, nil), New: true, CreateCAASet: true, TTL: 300,
	})
	if err != nil {
		require.ErrorIs(n.T, err, ledger.ErrRejected)
	}
	n.trace = append(n.trace, fmt.Sprintf("%s claims %v for %q: %v", holder.Owner, records, certificate.ID, err))
	holder.Held = result.Held
	n.teams = append(n.teams, holder)
}

// addCertificate claims its chain with or without its ARN, or leans on others' claims.
func (n *neighbours) addCertificate() {
	domain := pick(n.dice, needsDomains...)
	issued := n.Idle(pick(n.dice, "", "*.") + domain)
	n.watched[issued] = n.dice.IntN(2) == 0
	arn, _ := certs.ParseARN(issued)
	n.trace = append(n.trace, fmt.Sprintf("%s is for %s, and in use: %t", arn.ID, domain, n.watched[issued]))
	if n.SetInUse(issued, n.watched[issued]); n.dice.IntN(3) > 0 {
		n.apply(pick(n.dice, arn, certs.ARN{}), n.chains[domain]...)
		n.certificateOf[n.teams[len(n.teams)-1].ID] = issued
	}
}

func (n *neighbours) addCAA() {
	var values []dns.Record
	for range 1 + n.dice.IntN(3) {
		value := dns.Record{Name: dns.Name(pick(n.dice, needsDomains[:3]...)), Type: dns.CAA,
			Value: pick(n.dice, caaChoices...)}
		values = append(values, value)
	}
	n.apply(certs.ARN{}, lo.Uniq(values)...)
}

// destroy takes a team's certificate out of use, releases its claims, and then deletes the certificate.
func (n *neighbours) destroy() {
	if len(n.teams) == 0 {
		return
	}
	i := n.dice.IntN(len(n.teams))
	holder := n.teams[i]
	n.teams, n.trace = slices.Delete(n.teams, i, i+1), append(n.trace, fmt.Sprint(holder.Owner, " destroys"))
	if own := n.certificateOf[holder.ID]; own != "" {
		delete(n.watched, own)
		n.SetInUse(own, false)
		defer n.DeleteCertificate(own)
	}
	_, err := n.engine().Destroy(n.T.Context(), holder)
	require.NoError(n.T, err)
}

func (n *neighbours) operate() {
	time.Sleep(72 * time.Hour)
	line := pick(n.dice, "sweep", "release --older-than 1d") + pick(n.dice, "", " --name "+pick(n.dice, needsDomains...))
	n.trace = append(n.trace, line)
	program := cli.Program{Stdout: io.Discard, Stderr: io.Discard,
		Adjust: func(s *setup.Settings) { s.AWS = n.AWS("simulator") }}
	values := func() string { return fmt.Sprint(n.Set("example.com", "TXT")) }
	before := values()
	program.Run(n.T.Context(), strings.Fields(line+" --yes"))
	assert.Equal(n.T, before, values(), "a filter is no consent")
}
