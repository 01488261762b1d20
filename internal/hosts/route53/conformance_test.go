package route53_test

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/hosts/route53"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/conformance"
	"terraform-provider-shared/internal/test/simtest"
)

func TestConformance(t *testing.T) {
	const latency = 4 * time.Millisecond
	for name, variant := range map[string]struct {
		options awssim.Options
		hundred int
	}{
		"usual":   {options: awssim.Options{Latency: latency}, hundred: 4},
		"quirks":  {options: awssim.Options{Latency: latency, Quirks: awssim.AllQuirks(), PageSize: 3}},
		"limited": {options: awssim.Options{Latency: 20 * latency, RateLimits: true, Propagation: time.Minute}},
	} {
		t.Run(name, func(t *testing.T) {
			conformance.Each(t, func(t *testing.T, check conformance.Check) {
				simtest.Virtual(t, awssim.New(variant.options), func(b *simtest.Bed) {
					if check.Name == conformance.Linearizable {
						b.Intercept(conformanceFaults())
					}
					fixture := conformanceFixture(b)
					fixture.Torn, fixture.Hundred = variant.options.Quirks.TornPages, variant.hundred
					check.Run(b.T, fixture)
				})
			})
		})
	}
}

func conformanceFixture(b *simtest.Bed) conformance.Fixture {
	// The clients share the account's rate, so they must pause between tries.
	config := b.Config("key")
	config.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts, o.RateLimiter = 20, ratelimit.None })
	}
	return conformance.Fixture{
		Zone:   dns.ZoneID(b.Zone),
		Client: func() dns.Host { return route53.New(config, route53.NewPace()) },
		Fail: func(on bool) {
			b.Intercept(nil)
			if on {
				b.FailFor(time.Hour, "route53:ListResourceRecordSets", awssim.Unavailable)
			}
		},
		Requests: func() int { return len(b.Calls("route53:*")) },
	}
}

// conformanceFaults fails one write in six. It spares the other tool, which could not tell what became of its write.
func conformanceFaults() func(awssim.Call) awssim.Fault {
	var mu sync.Mutex
	dice := rand.New(rand.NewPCG(1, 1))
	faults := []awssim.Fault{
		{LoseReply: true}, {Error: awssim.Throttled}, {Error: awssim.PriorRequest}, {Error: awssim.Unavailable},
	}
	return func(call awssim.Call) awssim.Fault {
		mu.Lock()
		defer mu.Unlock()
		roll := dice.IntN(6 * len(faults))
		if len(call.Changes) > 0 && call.Changes[0].Set.Name[0] == '_' && roll < len(faults) {
			return faults[roll]
		}
		return awssim.Fault{}
	}
}
