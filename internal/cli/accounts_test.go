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
)

const (
	accountA, accountB awssim.Account = "222222222222", "333333333333"

	dnsRole = "--dns-role=arn:aws:iam::111111111111:role/dns"
)

func roleIn(account awssim.Account) string {
	return "arn:aws:iam::" + string(account) + ":role/shared-certificates"
}

var roleA, roleB = "--role=" + roleIn(accountA), "--role=" + roleIn(accountB)

// servingIn adds a certificate in use to an account, and its record to the bed's zone.
func (b bed) servingIn(account awssim.Account, domain string) (arn, name string) {
	spec := awssim.CertificateSpec{Names: []string{domain}, Account: account}
	record := spec.Record(domain)
	b.Put(record.Name, "CNAME", record.Value)
	return b.Serving(spec), strings.TrimSuffix(record.Name, ".")
}

func (b bed) zoneIn(account awssim.Account, name string) bed {
	return bed{Bed: b.In(b.CreateZone(awssim.ZoneSpec{Name: name, Account: account}))}
}

func TestEveryRoleIsChecked(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		zoneA, zoneB := b.zoneIn(accountA, "example.org"), b.zoneIn(accountB, "example.net")
		arn, name := zoneA.servingIn(accountA, "example.org")
		zoneB.servingIn(accountB, "example.net")
		zoneB.servingIn(accountA, "app.example.net")
		both := checked{Accounts: []string{string(accountA), string(accountB)}, Zones: 2, Certificates: 3}
		assert.Equal(t, both, b.checked(cli.Clean, "audit", roleA, roleB, roleA))
		assert.Equal(t, 2, b.checked(cli.Clean, "renewals", roleA, roleB, "--zone", string(zoneB.Zone)).Certificates)

		zoneA.Remove(name, "CNAME")
		for _, command := range []string{"audit", "renewals", "coverage", "explain " + arn} {
			stdout, _ := b.run(cli.Findings, append(strings.Fields(command), roleA, roleB)...)
			assert.Contains(t, stdout, arn, command)
		}
	})
}

func TestAnAccountThatFailsDoesNotHideTheOthers(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.servingIn(accountA, "example.com")
		arn, name := b.servingIn(accountB, "example.com")
		b.Remove(name, "CNAME")
		require.NoError(t, b.SetPolicy(key, fmt.Sprintf(
			`{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Resource": %q}]}`, roleIn(accountB))))
		stdout, stderr := b.run(cli.Failed, "audit", roleA, roleB, dnsRole)
		assert.Contains(t, stdout, arn)
		assert.Contains(t, stderr, roleIn(accountA))
		assert.Equal(t, []string{string(accountB)}, b.checked(cli.Failed, "audit", roleA, roleB, dnsRole).Accounts)

		b.Allow(key)
		b.Deny(roleIn(accountB), "route53:ListHostedZonesByName")
		b.zoneIn(accountA, "example.org")
		b.run(cli.Failed, "list", roleA, roleB, "--name", "example.org")
	})
}

func TestCentralZonesAreReadOnceAndAccountsSideBySide(t *testing.T) {
	options := awssim.Options{Latency: 100 * time.Millisecond, RateLimits: true}
	onSimulator(t, awssim.New(options), func(t *testing.T, b bed) {
		const accounts, perAccount = 4, 60
		args := []string{"renewals", dnsRole, "--certificate-regions=us-east-1"}
		for i := range accounts {
			account := awssim.Account(fmt.Sprint(200000000000 + i))
			args = append(args, "--role="+roleIn(account))
			for n := range perAccount {
				b.servingIn(account, fmt.Sprintf("app%d.example.com", n))
			}
		}
		start := time.Now()
		assert.Equal(t, accounts*perAccount, b.checked(cli.Clean, args...).Certificates)
		assert.Less(t, time.Since(start), 12*time.Second, "one account takes about 6 seconds")
		assert.Len(t, b.Calls("route53:*"), 2+accounts, "each account is asked once for zones of its own")
		var assumedBy []awssim.Account
		for _, call := range b.Calls("sts:AssumeRole") {
			if strings.HasSuffix(dnsRole, call.Resource) {
				assumedBy = append(assumedBy, call.Account)
			}
		}
		assert.Equal(t, []awssim.Account{"200000000000"}, assumedBy)
	})
}

func TestALongRunShowsItsProgressInALog(t *testing.T) {
	onSimulator(t, awssim.New(awssim.Options{Latency: 8 * time.Second}), func(t *testing.T, b bed) {
		b.unmoved("example.com")
		_, stderr := b.run(cli.Clean, "renewals")
		assert.Contains(t, stderr, "Progress: ")
	})
}

func TestACommandThatCannotDoItsJobIsNotClean(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.servingIn(accountA, "example.com")
		for _, command := range []string{"protect --yes", "coverage", "renewals"} {
			_, stderr := b.run(cli.Failed, append(strings.Fields(command), roleA)...)
			assert.Contains(t, stderr, "--dns-role", command)
		}
		for _, command := range []string{"protect --yes", "coverage", "renewals", "audit"} {
			_, stderr := b.run(cli.Failed, strings.Fields(command)...)
			assert.Contains(t, stderr, "no certificate of account 111111111111 needs any of them", command)
		}
		assert.Empty(t, b.Protected(b.Zone))

		b.Put(awssim.CertificateSpec{}.Record("example.com").Name, "CNAME", apexTarget)
		b.Idle("example.com")
		b.run(cli.Clean, "audit")
	})
}

func TestAClaimedRecordThatIsMissingIsAFindingInAnyAccount(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.unmoved("example.com")
		arn, name := b.servingIn(accountA, "example.com")
		b.claim("web", "example.com", arn)
		b.Remove(name, "CNAME")
		assert.Equal(t, "claimed_record_missing", result[struct{ Kind string }](b, cli.Findings, "audit")[0].Kind)
	})
}

func TestUnusedRecordsAreListedOnRequest(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.servingIn(accountA, "example.com")
		idle, _ := b.servingIn(accountB, "example.com")
		b.SetInUse(idle, false)
		gone, name := b.servingIn(accountB, "www.example.com")
		b.DeleteCertificate(gone)
		before := b.Text()
		b.run(cli.Clean, "audit", roleA, roleB, dnsRole)
		type finding struct{ Kind, Name string }
		args := []string{"audit", "--unused", roleA, roleB, dnsRole}
		assert.Equal(t, []finding{{Kind: "record_unused", Name: name}}, result[finding](b, cli.Findings, args...))
		b.Deny(roleIn(accountB), "acm:ListCertificates", "us-east-1")
		assert.Empty(t, result[finding](b, cli.Failed, args...))
		assert.Equal(t, before, b.Text())
	})
}

func TestAProtectionIsItsAccountsToLift(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		_, nameA := b.servingIn(accountA, "example.com")
		b.servingIn(accountB, "example.com")
		b.run(cli.Clean, "protect", "--yes", roleA, dnsRole)
		b.run(cli.Clean, "protect", "--yes", roleB, dnsRole)
		b.Put("_old.example.com", "CNAME", "example.net")
		b.ProtectCNAME(b.Zone, "_old.example.com", "terraform-provider-shared: other certificates need this record.")

		b.run(cli.Clean, "sweep", "--yes", "--name", "example.com", roleB, dnsRole)
		assert.Len(t, b.Protected(b.Zone), 3)
		b.run(cli.Clean, "protect", "--lift", "--yes", roleB, dnsRole)
		assert.Equal(t, []string{nameA}, b.Protected(b.Zone))
		b.run(cli.Clean, "protect", "--lift", "--yes", "--name", nameA, roleB, dnsRole)
		assert.Empty(t, b.Protected(b.Zone))
	})
}
