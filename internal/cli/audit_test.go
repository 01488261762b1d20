package cli_test

import (
	"fmt"
	"os"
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
	b := newBed(t)
	b.claim("sound", "example.com", b.Serving(awssim.CertificateSpec{Names: []string{"example.com", "*.example.com"}}))
	b.Serving(awssim.CertificateSpec{Names: []string{"mail.example.com"}, Method: "EMAIL"})
	b.Request("idle.example.com")
	policy, err := os.ReadFile("../../examples/policies/audit.json")
	require.NoError(t, err)
	require.NoError(t, b.SetPolicy("auditor", string(policy)))
	t.Setenv("AWS_ACCESS_KEY_ID", "auditor")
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
	b.Put(expect("validation_record_wrong", "wrong.example.com"), "CNAME", "example.net")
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
}

func TestAnIncompleteLookIsNeverCleanAndProvesNothing(t *testing.T) {
	for name, blind := range map[string]func(bed){
		"region":       func(b bed) { b.Deny(key, "acm:ListCertificates", "eu-west-1") },
		"zone":         func(b bed) { b.Deny(key, "route53:ListResourceRecordSets") },
		"zone list":    func(b bed) { b.Deny(key, "route53:ListHostedZonesByName") },
		"all of ACM":   func(b bed) { b.Deny(key, "acm:*") },
		"other tenant": func(b bed) { b.T.Setenv("AWS_ACCESS_KEY_ID", "222222222222") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t)
			b.claim("web", "example.com", b.RequestCertificate(awssim.CertificateSpec{Names: []string{"example.com"}, Region: "eu-west-1"}))
			b.abandon("www.example.com")
			before := b.Text()
			blind(b)
			for _, command := range []string{"audit", "sweep --yes"} {
				args := strings.Fields(command)
				if name == "other tenant" {
					args = append(args, "--dns-role", "arn:aws:iam::111111111111:role/dns")
				}
				stdout, stderr := b.run(cli.Failed, args...)
				assert.Contains(t, stdout, "in what could be seen")
				assert.Contains(t, stderr, "Incomplete:")
			}
			assert.Equal(t, before, b.Text())
		})
	}
}

func TestOptInRegionsCannotBeMissedSilently(t *testing.T) {
	b := newBed(t)
	b.Deny(key, "account:ListRegions")
	_, stderr := b.run(cli.Failed, "audit")
	assert.Contains(t, stderr, "--certificate-regions")
	b.run(cli.Clean, "audit", "--certificate-regions", "us-east-1, EU-west-1")
}
