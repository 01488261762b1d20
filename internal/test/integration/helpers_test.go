package integration

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/zones"
)

const key = "key"

var apex, apexValue = simtest.Proof("example.com")

type bed struct {
	*simtest.Bed
	guard claims.Guard
}

func newBed(t *testing.T, options awssim.Options) *bed {
	t.Parallel()
	return &bed{simtest.New(t, options), claims.Guard{Enabled: true, Home: "us-east-1"}}
}

func bothWays(t *testing.T, options awssim.Options, test func(*testing.T, *bed)) {
	t.Parallel()
	t.Run("usual", func(t *testing.T) { test(t, newBed(t, options)) })
	t.Run("quirks", func(t *testing.T) {
		quirky := options
		quirky.Quirks, quirky.PageSize = awssim.AllQuirks(), 3
		test(t, newBed(t, quirky))
	})
}

// engine stands for a new process.
func (b *bed) engine(routes ...claims.Route) *claims.Engine {
	config := b.Config(key)
	config.Region = string(b.guard.Home)
	return claims.New(claims.Options{Routes: append(routes, claims.Route{DNS: zones.New(config)}), Certificates: certs.New(config), Guard: b.guard})
}

func (b *bed) within(limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(b.T.Context(), limit)
	b.T.Cleanup(cancel)
	return ctx
}

func (b *bed) ctx() context.Context { return b.within(2 * time.Minute) }

func (b *bed) records(domains ...string) []claims.Record {
	var records []claims.Record
	for _, domain := range domains {
		name, value := simtest.Proof(domain)
		records = append(records, claims.Record{Place: claims.Place{Zone: claims.ZoneID(b.Zone), Name: ledger.Name(name)}, Target: ledger.Name(value)})
	}
	return records
}

func holder(number int) claims.Holder {
	return claims.Holder{ID: ledger.NewClaimID(uint64(number)), Owner: ledger.Owner(fmt.Sprint("team", number))}
}

func (b *bed) request(h claims.Holder, domains ...string) claims.Request {
	return claims.Request{Holder: h, Wanted: b.records(domains...), TTL: 300}
}

func (b *bed) claim(h claims.Holder, domains ...string) claims.Holder {
	b.T.Helper()
	result, err := b.engine().Reconcile(b.ctx(), b.request(h, domains...))
	require.NoError(b.T, err)
	h.Held = result.Held
	return h
}

// destroy gives the warnings as one text.
func (b *bed) destroy(h claims.Holder) string {
	b.T.Helper()
	result, err := b.engine().Destroy(b.ctx(), h)
	require.NoError(b.T, err)
	require.Empty(b.T, result.Held)
	text := ""
	for _, notice := range result.Notices {
		text += fmt.Sprintln(notice)
	}
	return text
}

func (b *bed) validation(arn string) claims.Validation {
	parsed, err := claims.ParseARN(arn)
	require.NoError(b.T, err)
	v := claims.Validation{Request: claims.Request{Holder: holder(1), TTL: 300, New: true}, Wait: true}
	v.Certificate = parsed
	return v
}

func domains(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("app%d.example.com", i)
	}
	return names
}

func isWrite(call awssim.Call) bool { return call.Action == "route53:ChangeResourceRecordSets" }
