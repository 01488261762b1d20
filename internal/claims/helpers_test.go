package claims_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

const (
	key    = "key"
	change = "route53:ChangeResourceRecordSets"
	list   = "route53:ListResourceRecordSets"
)

var apex, apexValue = simtest.Proof("example.com")

func TestMain(m *testing.M) {
	simtest.Isolate()
	m.Run()
}

// bed holds the settings of the next engine.
type bed struct {
	*simtest.Bed
	key, region string
	policy      certs.Policy
	roles       []setup.DNSRole
	client      aws.HTTPClient
	// madeUp gives the records a target that ACM cannot have issued, so that they go with no certificate to list them.
	madeUp bool
	// resolves turns on the simulator's resolver.
	resolves bool
}

func runOn(t *testing.T, sim *awssim.Server, test func(*testing.T, *bed)) {
	t.Parallel()
	simtest.Virtual(t, sim, func(b *simtest.Bed) { test(b.T, &bed{Bed: b, key: key, client: sim}) })
}

func run(t *testing.T, options awssim.Options, test func(*testing.T, *bed)) {
	runOn(t, awssim.New(options), test)
}

func bothWays(t *testing.T, options awssim.Options, test func(*testing.T, *bed)) {
	t.Parallel()
	t.Run("usual", func(t *testing.T) { run(t, options, test) })
	t.Run("quirks", func(t *testing.T) {
		quirky := options
		quirky.Quirks, quirky.PageSize = awssim.AllQuirks(), 3
		run(t, quirky, test)
	})
}

// engine stands for a new process.
func (b *bed) engine() *claims.Engine {
	settings := setup.Settings{
		AWS: b.AWS(b.key), DNSRoles: b.roles, Policy: b.policy, Resolver: publicdns.Address(b.Resolver),
	}
	if b.resolves {
		settings.ResolverExchange = b.Exchange
	}
	settings.AWS.Region, settings.AWS.HTTPClient = b.region, b.client
	engine, err := setup.Connect(b.T.Context(), settings)
	require.NoError(b.T, err)
	return engine
}

func (b *bed) addRole(account string, domains ...dns.Name) {
	role := auth.Role{Session: auth.Session{RoleARN: auth.RoleARN("arn:aws:iam::" + account + ":role/dns")}}
	b.roles = append(b.roles, setup.DNSRole{Domains: domains, Role: role})
}

func (b *bed) within(limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(b.T.Context(), limit)
	b.T.Cleanup(cancel)
	return ctx
}

func (b *bed) ctx() context.Context { return b.within(30 * time.Minute) }

func (b *bed) record(name string, kind dns.Type, value string) claims.Record {
	return claims.Record{
		Zone: dns.ZoneID(b.Zone), Record: dns.Record{Name: dns.CanonicalName(name), Type: kind, Value: value},
	}
}

func (b *bed) records(domains ...string) []claims.Record {
	return lo.Map(domains, func(domain string, _ int) claims.Record {
		name, value := simtest.Proof(domain)
		if b.madeUp {
			value = "_made-up.acm-validations.aws"
		}
		return b.record(name, dns.CNAME, value)
	})
}

func holder(number int) claims.Holder {
	return claims.Holder{ID: ledger.NewClaimID(uint64(number)), Owner: ledger.Owner(fmt.Sprint("team", number))}
}

// holderOf names a certificate.
func holderOf(number int, arn string) claims.Holder {
	h := holder(number)
	h.Certificate = lo.Must(certs.ParseARN(arn))
	return h
}

func (b *bed) request(h claims.Holder, domains ...string) claims.Request {
	return claims.Request{Holder: h, Wanted: b.records(domains...), TTL: 300}
}

func (b *bed) reconcile(request claims.Request) (claims.Holder, []claims.Notice) {
	b.T.Helper()
	result, err := b.engine().Reconcile(b.ctx(), request)
	require.NoError(b.T, err)
	request.ID, request.Held = result.ID, result.Held
	return request.Holder, result.Notices
}

func (b *bed) claim(h claims.Holder, domains ...string) claims.Holder {
	b.T.Helper()
	h, _ = b.reconcile(b.request(h, domains...))
	return h
}

// destroy gives the notices as one text.
func (b *bed) destroy(h claims.Holder) (text string) {
	b.T.Helper()
	result, err := b.engine().Destroy(b.ctx(), h)
	require.NoError(b.T, err)
	require.Empty(b.T, result.Held)
	for _, notice := range result.Notices {
		text += fmt.Sprintln(notice.Cause, notice.Keep.Cause)
	}
	return text
}

func (b *bed) refresh(h claims.Holder, wanted []claims.Record, choice zones.Choice) claims.RefreshResult {
	b.T.Helper()
	result, err := b.engine().Refresh(b.ctx(), h, wanted, choice)
	require.NoError(b.T, err)
	return result
}

func (b *bed) explicit() zones.Choice { return zones.Choice{Default: dns.ZoneID(b.Zone)} }

func (b *bed) validation(arn string) claims.Validation {
	return claims.Validation{Request: claims.Request{Holder: holderOf(1, arn), TTL: 300, New: true}, Wait: true}
}

// validate gives the validation as the next apply would make it.
func (b *bed) validate(v claims.Validation) claims.Validation {
	b.T.Helper()
	validated, err := b.engine().Validate(b.ctx(), v)
	require.NoError(b.T, err)
	v.ID, v.Held, v.Wanted = validated.ID, validated.Held, lo.Uniq(lo.Values(validated.Records))
	v.New, v.Known = false, true
	return v
}

// count gives the calls that something makes of an action.
func (b *bed) count(action string, do func()) int {
	before := len(b.Calls(action))
	do()
	return len(b.Calls(action)) - before
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

// only gives the one notice, which must have this title.
func only(t *testing.T, title claims.Title, notices []claims.Notice) claims.Notice {
	t.Helper()
	require.Len(t, notices, 1)
	require.Equal(t, title, notices[0].Title, notices[0].Cause)
	return notices[0]
}

func domains(count int) []string {
	return lo.Times(count, func(i int) string { return fmt.Sprintf("app%d.example.com", i) })
}

func isWrite(call awssim.Call) bool { return call.Action == change }
