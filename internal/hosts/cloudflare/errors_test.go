package cloudflare_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/conformance"
	"terraform-provider-shared/internal/wait"
)

// impostor gives one answer to the requests that match, and passes the rest on.
type impostor struct {
	sim     *cloudflaresim.Server
	matches func(*http.Request) bool
	status  int
	body    string
}

func (i impostor) Do(r *http.Request) (*http.Response, error) {
	if !i.matches(r) {
		return i.sim.Do(r)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: i.status, Header: header, Body: io.NopCloser(strings.NewReader(i.body))}, nil
}

func endsIn(suffix string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, suffix) }
}

func TestAnAnswerThatIsNotCloudflaresProvesNothing(t *testing.T) {
	answers := []impostor{
		{status: 200}, {status: 200, body: `{}`}, {status: 200, body: `<html>Sign in</html>`},
		{status: 200, body: `{"success": true}`}, {status: 200, body: `{"success": true, "result": null}`},
		{status: 200, body: `{"success": true, "result": []}`},
		{status: 200, body: `{"success": false, "result": [], "result_info": {"total_pages": 0}}`},
		{status: 403, body: `<html>Forbidden</html>`}, {status: 404}, {status: 400, body: `{}`},
		{status: 404, body: `{"errors": [{"code": 7003, "message": "Could not route"}]}`},
		{status: 400, body: `{"errors": [{"code": 7000, "message": "No route for that URI"}]}`},
	}
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		ctx, swaps := t.Context(), b.decide(b.open(), proof, want(1, proof))
		for suffix, call := range map[string]func() error{
			"/zones":       func() error { _, err := b.host().Zones(ctx, apex, dns.Fresh); return err },
			b.zone:         func() error { _, err := b.open().Apex(ctx); return err },
			"/dns_records": func() error { _, err := b.open().ReadAll(ctx); return err },
			"/batch":       func() error { _, err := b.open().Commit(ctx, swaps); return err },
		} {
			for _, answer := range answers {
				answer.sim, answer.matches = b.Server, endsIn(suffix)
				b.config.HTTPClient = answer
				err := call()
				require.ErrorContains(t, err, "Cloudflare", "%s: %d %s", suffix, answer.status, answer.body)
				require.ErrorContains(t, err, "base_url")
				for _, class := range []error{dns.ErrNoZone, dns.ErrDenied, dns.ErrRefused} {
					require.NotErrorIs(t, err, class, "%s: %d %s", suffix, answer.status, answer.body)
				}
			}
		}
	})
}

func TestAZoneIsGoneOnlyIfCloudflareSaysSoToATokenThatWorks(t *testing.T) {
	const noZone = `{"errors": [{"code": 1001, "message": "Invalid zone identifier"}]}`
	for name, test := range map[string]struct {
		options      cloudflaresim.Options
		arrange      func(*bed)
		gone, denied bool
	}{
		"deleted":       {arrange: func(b *bed) { b.DeleteZone(b.zone) }, gone: true},
		"never existed": {arrange: func(b *bed) { b.zone = strings.Repeat("0", 32) }, gone: true},
		"hidden": {
			options: cloudflaresim.Options{HideDeletedZones: true},
			arrange: func(b *bed) { b.DeleteZone(b.zone) }, denied: true,
		},
		"wrong path":  {arrange: func(b *bed) { b.config.BaseURL += "/oops" }},
		"short path":  {arrange: func(b *bed) { b.config.BaseURL = strings.TrimSuffix(b.URL, "/v4") }},
		"wrong token": {arrange: func(b *bed) { b.config.Token = "wrong" }},
		"outage":      {arrange: func(b *bed) { b.Fail(true) }},
		"still listed": {arrange: func(b *bed) {
			b.config.HTTPClient = impostor{sim: b.Server, matches: endsIn(b.zone), status: 400, body: noZone}
		}},
		"said to a wrong token": {arrange: func(b *bed) {
			b.config.Token = "wrong"
			b.config.HTTPClient = impostor{sim: b.Server, matches: endsIn(b.zone), status: 400, body: noZone}
		}},
	} {
		virtual(t, test.options, func(t *testing.T, b *bed) {
			test.arrange(b)
			_, err := b.open().Apex(t.Context())
			require.ErrorContains(t, err, "Cloudflare", name)
			assert.Equal(t, test.gone, errors.Is(err, dns.ErrNoZone), name)
			assert.Equal(t, test.denied, errors.Is(err, dns.ErrDenied), name)
		})
	}
}

func TestABadTokenIsBlamed(t *testing.T) {
	t.Setenv("CLOUDFLARE_API_TOKEN", "")
	virtual(t, cloudflaresim.Options{ReadOnly: true}, func(t *testing.T, b *bed) {
		err := b.reconcile(new(conformance.Holder(1)), proof)
		require.ErrorIs(t, err, dns.ErrDenied)
		require.ErrorIs(t, err, dns.ErrCredentials)

		b.config.Token = "wrong"
		require.ErrorIs(t, b.reconcile(new(conformance.Holder(1)), proof), dns.ErrCredentials)
		for _, b.config.Token = range []string{"", "two words"} {
			_, err = b.config.Open()
			require.ErrorIs(t, err, dns.ErrCredentials)
		}
	})
}

func TestATokenNeedNotReadTheSettings(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		const denied = `{"errors": [{"code": 10000, "message": "Authentication error"}]}`
		b.config.HTTPClient = impostor{sim: b.Server, matches: endsIn("/dns_settings"), status: 403, body: denied}
		b.claim(1, proof)
		assert.True(t, b.serves(proof))
	})
}

func TestEachRequestThatIsSilentOnceIsGivenUpAndRetried(t *testing.T) {
	for silent := int32(1); ; silent++ {
		var count atomic.Int32
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			b.Intercept(func(*http.Request) cloudflaresim.Fault {
				return cloudflaresim.Fault{Silent: count.Add(1) == silent}
			})
			start := time.Now()
			require.NoError(t, b.reconcile(b.claim(1, proof)), "request %d", silent)
			assert.Empty(t, b.text())
			assert.Less(t, time.Since(start), wait.RequestLimit+10*time.Second)
		})
		if count.Load() < silent {
			return
		}
	}
}

func TestATimeoutNamesTheSilence(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		b.Intercept(func(*http.Request) cloudflaresim.Fault { return cloudflaresim.Fault{Silent: true} })
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := b.open().ReadAll(ctx)
		require.ErrorContains(t, err, "Cloudflare gave no usable answer: it was silent for 30s")
	})
}

func TestABatchIsSentOnlyOnce(t *testing.T) {
	for _, fault := range []cloudflaresim.Fault{{Silent: true}, {LoseReply: true}} {
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			zone := b.open()
			_, err := zone.Commit(t.Context(), b.decide(zone, proof, want(1, proof)))
			require.NoError(t, err)
			var batches atomic.Int32
			b.Intercept(func(r *http.Request) cloudflaresim.Fault {
				if !isBatch(r) {
					return cloudflaresim.Fault{}
				}
				batches.Add(1)
				return fault
			})

			_, err = zone.Commit(t.Context(), b.decide(zone, proof, release(1)))

			require.ErrorIs(t, err, dns.ErrBusy)
			assert.EqualValues(t, 1, batches.Load())
		})
	}
}

func TestTheRateLimitIsWaitedOut(t *testing.T) {
	for blocked := int32(1); blocked <= 7; blocked++ {
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			var count atomic.Int32
			b.Intercept(func(*http.Request) cloudflaresim.Fault {
				if count.Add(1) == blocked {
					b.Block(5 * time.Minute)
				}
				return cloudflaresim.Fault{}
			})
			b.claim(1, proof)
			assert.True(t, b.serves(proof))
			assert.LessOrEqual(t, b.Requests(), 12, "blocked from request %d", blocked)
		})
	}
}
