package cli_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

// unmoved is a team that still uses aws_route53_record.
func (b bed) unmoved(domain string) (arn string) {
	name, value := simtest.Proof(domain)
	b.Put(name, "CNAME", value)
	return b.Serving(serving(domain))
}

func TestAFleetMovesUnderTheAdministratorsPolicy(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		first, second := b.unmoved("example.com"), b.unmoved("example.com")
		b.limit("admin")
		b.run(cli.Findings, "protect")
		assert.Empty(t, b.Protected(b.Zone))
		b.run(cli.Clean, "protect", "--yes")
		require.ErrorContains(t, b.Change(b.Zone, awssim.Change{Action: awssim.Delete, Set: *b.Set(apex, "CNAME")}),
			"terraform-provider-shared: this record is shared")

		b.claim("first", "example.com", first)
		stdout, _ := b.run(cli.Findings, "coverage")
		assert.Regexp(t, `external, protected\n(.*\n)?  NO CLAIM +in use +`+second, stdout)
		stdout, _ = b.run(cli.Clean, "adopt", "--yes")
		assert.Contains(t, stdout, "wait for "+second)
		assert.Contains(t, b.Text(), "origin=external")

		b.claim("second", "example.com", second)
		b.run(cli.Clean, "coverage")
		b.run(cli.Findings, "adopt")
		b.run(cli.Clean, "adopt", "--yes")
		assert.Contains(t, b.Text(), "origin=created")

		b.DeleteCertificate(first)
		b.DeleteCertificate(second)
		b.run(cli.Clean, "sweep", "--yes")
		b.RequireEmpty()
		assert.Empty(t, b.Protected(b.Zone))
	})
}

func TestAdoptNeedsACompleteLookAndACertificate(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.claim("web", "example.com", b.unmoved("example.com"))
		b.DeleteCertificate(b.unmoved("www.example.com"))
		b.claim("web", "www.example.com", "")
		b.Deny(key, "acm:ListCertificates", "sa-east-1")
		b.run(cli.Failed, "adopt", "--yes")
		assert.NotContains(t, b.Text(), "origin=created")
		b.Allow(key)
		b.run(cli.Clean, "adopt", "--yes")
		assert.Contains(t, b.Sidecar(apex)[0], "origin=created")
		assert.Contains(t, b.Sidecar(www)[0], "origin=external")
	})
}

func TestProtectTakesTheBusiestRecordsFirst(t *testing.T) {
	onSimulator(t, awssim.New(awssim.Options{ProtectionQuota: 3}), func(t *testing.T, b bed) {
		var busiest []string
		for i := range 6 {
			domain := fmt.Sprintf("app%d.example.com", i)
			for range i + 1 {
				b.unmoved(domain)
			}
			name, _ := simtest.Proof(domain)
			busiest = append(busiest, name)
		}
		stdout, _ := b.run(cli.Findings, "protect", "--yes")
		assert.Equal(t, busiest[3:], b.Protected(b.Zone))
		assert.Equal(t, 3+1, strings.Count(stdout, "over_quota"))
	})
}

func TestOnlyOurProtectionsAreLifted(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.unmoved("example.com")
		b.unmoved("app.example.com")
		b.Protect(b.Zone, b.abandon("www.example.com"), "CNAME", true)
		b.run(cli.Clean, "protect", "--yes")
		b.run(cli.Clean, "protect", "--lift", "--name", "app.example.com", "--yes")
		assert.Equal(t, []string{apex, www}, b.Protected(b.Zone))
		b.run(cli.Clean, "protect", "--lift", "--yes")
		_, stderr := b.run(cli.Failed, "sweep", "--yes")
		assert.Contains(t, stderr, "Ask the DNS team")
		assert.Equal(t, []string{www}, b.Protected(b.Zone))
	})
}

func TestAProtectionOnNoRecordIsLifted(t *testing.T) {
	for _, next := range []string{"", "protect", "sweep", "repair"} {
		onBed(t, func(t *testing.T, b bed) {
			b.unmoved("example.com")
			// The record goes just before its protection comes. The first run lifts that again, unless it may not.
			vanish := sync.OnceFunc(func() { b.Remove(apex, "CNAME") })
			b.Before("route53:CreateResourceRecordSetProtections", func(awssim.Call) { vanish() })
			if next == "" {
				b.run(cli.Clean, "protect", "--yes")
			} else {
				b.Deny(key, "route53:DeleteResourceRecordSetProtections")
				b.run(cli.Failed, "protect", "--yes")
				b.Allow(key)
				want := cli.Clean
				if next == "protect" {
					want = cli.Findings // The certificate is still without its record.
				}
				b.run(want, next, "--yes")
			}
			assert.Empty(t, b.Protected(b.Zone), next)
		})
	}
}

func TestRepairPutsBackOnlyWhatIsMissingAndWanted(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.claim("web", "example.com", b.unmoved("example.com"))
		b.Remove(apex, "CNAME")
		renewing := b.Serving(serving("www.example.com", "taken.example.com"))
		b.StartRenewal(renewing)
		taken, _ := simtest.Proof("taken.example.com")
		b.Put(taken, "CNAME", "example.net")
		b.Serving(serving("later.example.com"))
		b.limit("admin")

		writes := b.Writes()
		b.run(cli.Findings, "repair")
		assert.Equal(t, writes, b.Writes())
		b.run(cli.Clean, "repair", "--yes")
		b.RequireClaimed(apex, "web")
		assert.Contains(t, b.Sidecar(apex)[0], "origin=external")
		b.RequireClaimed(www)
		assert.Equal(t, 3, strings.Count(b.Text(), "CNAME"))
		assert.Equal(t, []string{"example.net"}, b.Set(taken, "CNAME").Values())

		b.DeleteCertificate(renewing)
		b.run(cli.Clean, "sweep", "--yes")
		b.RequireGone(www)
	})
}

func TestEachAccountsNightlyJobPassesOnACentralZone(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		accounts := []awssim.Account{"222222222222", "333333333333"}
		for _, account := range accounts {
			spec := awssim.CertificateSpec{Names: []string{"example.com", "www.example.com"}, Account: account}
			arn := b.Serving(spec)
			b.claim("web", "example.com", arn)
			b.claim("web", "www.example.com", arn)
			b.EditSidecar(strings.TrimSuffix(spec.Record("www.example.com").Name, "."), `^"owner=.*`, "")
		}
		for _, account := range accounts {
			t.Setenv("AWS_ACCESS_KEY_ID", string(account))
			for _, command := range []string{"audit", "repair --yes", "sweep --yes", "adopt --yes"} {
				stdout, _ := b.run(cli.Clean, append(strings.Fields(command), dnsRole)...)
				if command == "audit" || command == "sweep --yes" {
					assert.Contains(t, stdout, "which are out of scope: 2.")
				}
			}
		}
		assert.Equal(t, 4, strings.Count(b.Text(), "CNAME"))
		assert.Equal(t, 2, strings.Count(b.Text(), "claim="))
	})
}

func TestEachCommandHandlesALargeFleetWithinTheRates(t *testing.T) {
	options := awssim.Options{Latency: 100 * time.Millisecond, RateLimits: true}
	onSimulator(t, awssim.New(options), func(t *testing.T, b bed) {
		const zones = 500
		for i := range zones - 1 {
			zone := bed{Bed: b.In(b.CreateZone(awssim.ZoneSpec{Name: fmt.Sprintf("z%d.example.com", i)}))}
			require.NoError(t, b.Delegate(b.Zone, zone.Zone))
			for app := range 4 {
				zone.unmoved(fmt.Sprintf("app%d.z%d.example.com", app, i))
			}
		}
		for _, test := range []struct {
			command string
			code    cli.ExitCode
			lists   int
		}{
			{"audit", cli.Clean, zones + 1}, {"protect --yes", cli.Clean, 2 * zones},
			{"coverage", cli.Findings, zones + 1}, {"repair --yes", cli.Clean, zones + 1},
		} {
			const list = "route53:ListResourceRecordSets"
			lists, requests, throttles := len(b.Calls(list)), len(b.Calls("route53:*")), b.Throttles()
			b.run(test.code, strings.Fields(test.command)...)
			assert.LessOrEqual(t, len(b.Calls(list))-lists-(b.Throttles()-throttles), test.lists, test.command)
			assert.Less(t, b.Throttles()-throttles, (len(b.Calls("route53:*"))-requests)/10, test.command)
		}
	})
}
