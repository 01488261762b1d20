package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

func TestAuditFindsEachKindOfProblem(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.claim("sound", "example.com", b.Serving(awssim.CertificateSpec{Names: []string{"example.com", "*.example.com"}}))
		b.Serving(awssim.CertificateSpec{Names: []string{"mail.example.com"}, Method: "EMAIL"})
		b.Request("idle.example.com")
		b.limit("audit")
		b.run(cli.Clean, "audit")

		want := map[string]string{}
		expect := func(kind, domain string) string {
			name, _ := simtest.Proof(domain)
			want[name] = kind
			return name
		}
		for _, domain := range []string{"missing.example.com", "wrong.example.com", "example.net"} {
			b.Serving(awssim.CertificateSpec{Names: []string{domain}, Region: "eu-west-1"})
		}
		for _, domain := range []string{"lost.example.com", "changed.example.com", "odd.example.com", "full.example.com"} {
			b.claim("web", domain, "")
		}
		expect("validation_record_missing", "missing.example.com")
		b.Put(expect("validation_record_wrong", "wrong.example.com"), "CNAME", apexTarget)
		expect("no_usable_zone", "example.net")
		b.Remove(expect("claimed_record_missing", "lost.example.com"), "CNAME")
		b.Put(expect("claimed_record_changed", "changed.example.com"), "CNAME", "example.net")
		b.EditSidecar(expect("sidecar_unreadable", "odd.example.com"), "claim=", "claim=!")
		full := expect("sidecar_nearly_full", "full.example.com")
		values := b.Sidecar(full)
		for i := range 350 {
			values = append(values, fmt.Sprintf(`"owner=%d claim=aaaaaaaa"`, i))
		}
		b.Put("_claims."+full, "TXT", values...)
		deleted := b.Request("orphan.example.com")
		b.claim("web", "orphan.example.com", deleted)
		b.DeleteCertificate(deleted)
		expect("certificate_gone", "orphan.example.com")
		b.abandon("kept.example.com")
		expect("record_unneeded", "kept.example.com")

		type finding struct {
			Kind, Name, Action string
			RenewalStarts      string `json:"renewal_starts"`
		}
		got := map[string]string{}
		for _, found := range result[finding](b, cli.Findings, "audit") {
			got[found.Name] += found.Kind
			assert.NotEmpty(t, found.Action)
			if strings.HasPrefix(found.Kind, "validation") {
				starts, err := time.Parse(time.DateOnly, found.RenewalStarts)
				require.NoError(t, err)
				assert.WithinDuration(t, time.Now().AddDate(0, 0, 198-45), starts, 26*time.Hour)
			}
		}
		assert.Equal(t, want, got)
		assert.Len(t, result[finding](b, cli.Findings, "audit", "--ignore", "No_Usable_Zone, certificate_gone",
			"--ignore", "record_unneeded"), len(want)-3)
	})
}

func TestAnIncompleteLookIsNeverCleanAndProvesNothing(t *testing.T) {
	for name, blind := range map[string]func(bed){
		"region":     func(b bed) { b.Deny(key, "acm:ListCertificates", "eu-west-1") },
		"zone":       func(b bed) { b.Deny(key, "route53:ListResourceRecordSets") },
		"zone list":  func(b bed) { b.Deny(key, "route53:ListHostedZonesByName") },
		"all of ACM": func(b bed) { b.Deny(key, "acm:*") },
	} {
		t.Run(name, func(t *testing.T) {
			onBed(t, func(t *testing.T, b bed) {
				b.claim("web", "example.com", b.RequestCertificate(awssim.CertificateSpec{
					Names: []string{"example.com"}, Region: "eu-west-1",
				}))
				b.abandon("www.example.com")
				before := b.Text()
				blind(b)
				for _, command := range []string{"audit", "sweep --yes"} {
					args := strings.Fields(command)
					stdout, stderr := b.run(cli.Failed, args...)
					assert.Contains(t, stdout, "in what could be seen")
					assert.Contains(t, stderr, "Incomplete:")
				}
				assert.Equal(t, before, b.Text())
			})
		})
	}
}

func TestOptInRegionsCannotBeMissedSilently(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.Deny(key, "account:ListRegions")
		_, stderr := b.run(cli.Failed, "audit")
		assert.Contains(t, stderr, "--certificate-regions")
		b.run(cli.Clean, "audit", "--certificate-regions", "us-east-1, EU-west-1")
		t.Setenv("SHARED_CERTIFICATE_REGIONS", "us-east-1, EU-west-1\r\n")
		b.run(cli.Clean, "audit")
	})
}

func TestAMissingRecordIsOneFinding(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.claim("web", "example.com", b.Serving(serving("example.com", "*.example.com")))
		b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}, SaysMethod: "EMAIL"})
		b.Remove(apex, "CNAME")
		found := result[struct {
			Action string
			ARNs   []string `json:"certificate_arns"`
		}](b, cli.Findings, "audit")
		require.Len(t, found, 1)
		assert.Len(t, found[0].ARNs, 2)
		assert.Contains(t, found[0].Action, "repair --name "+apex+" --yes")
	})
}

func TestAMethodThatIsNotKnownIsAGap(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.Serving(awssim.CertificateSpec{Names: []string{"example.com"}, SaysMethod: "none"})
		_, stderr := b.run(cli.Failed, "audit")
		assert.Contains(t, stderr, "has not said how "+arn)
	})
}

func TestAuditAsksPublicDNS(t *testing.T) {
	sim := awssim.New(awssim.Options{})
	require.NoError(t, sim.ServeResolver())
	defer sim.Close()
	t.Setenv("SHARED_RESOLVER", sim.Resolver)
	onSimulator(t, sim, func(t *testing.T, b bed) {
		type finding struct{ Kind, Name, Problem, Action string }
		arn := b.Serving(serving("*.app.example.com", "app.example.com"))
		b.claim("web", "app.example.com", arn)
		b.Put("example.com", "CAA", `0 issue "amazon.com"`, `0 issuewild "other.example"`)
		assert.Equal(t, []finding{{"caa_forbids", "example.com",
			`the CAA set at example.com forbids Amazon to issue for *.app.example.com: ` +
				`it holds 0 issue "amazon.com", 0 issuewild "other.example"`,
			`Add 0 issuewild "amazon.com" to that set.`}}, result[finding](b, cli.Findings, "audit"))
		stdout, _ := b.run(cli.Findings, "audit", "--resolver", "off")
		assert.Contains(t, stdout, "The resolver is off")
		b.Remove("example.com", "CAA")

		b.Register(b.Zone, "ns1.registrar.example.")
		b.run(cli.Failed, "audit")
		b.StartRenewal(arn)
		found := result[finding](b, cli.Findings, "audit")
		assert.Equal(t, "not_delegated", found[0].Kind)
		assert.Contains(t, found[0].Problem, "ns1.registrar.example")
	})
}

func TestAuditDescribesOnlyWhatItCovers(t *testing.T) {
	onSimulator(t, awssim.New(awssim.Options{}), func(t *testing.T, b bed) {
		for i := range 200 {
			b.Serving(serving(fmt.Sprintf("example%d.org", i)))
		}
		b.claim("web", "example.com", b.Serving(serving("example.com")))
		b.run(cli.Clean, "audit", "--zone", "example.com")
		assert.Len(t, b.Calls("acm:DescribeCertificate"), 1)
	})
}
