package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/awssim"
)

const organization = "--organization=shared-certificates"

// night runs the example workflow's commands, under the recipe's policies.
func (b bed) night(want cli.ExitCode, more ...string) (output string) {
	b.T.Helper()
	workflow, err := os.ReadFile("../../examples/nightly.yml")
	require.NoError(b.T, err)
	find := func(pattern string) [][]string {
		return regexp.MustCompile(pattern).FindAllStringSubmatch(string(workflow), -1)
	}
	admin := find(`SHARED_DNS_ROLE_ARN: (.*)`)[0][1]
	b.T.Setenv("SHARED_DNS_ROLE_ARN", admin)
	b.limit("nightly")
	b.limitTo(admin, "dns-admin")
	for _, account := range []awssim.Account{awssim.DefaultAccount, accountA, accountB} {
		b.limitTo(roleIn(account), "certificates")
	}
	commands := find(`shared_v\* (.*) \$ACCOUNTS`)
	require.Len(b.T, commands, 3)
	for _, command := range commands {
		output += b.says(want, command[1]+" "+find(`ACCOUNTS: (.*)`)[0][1], more...)
	}
	return output
}

// claimedIn adds a certificate in use, and a claim on its record.
func (b bed) claimedIn(account awssim.Account, domain string) (arn, name string) {
	spec := awssim.CertificateSpec{Names: []string{domain}, Account: account}
	arn = b.Serving(spec)
	b.claim("web", domain, arn)
	return arn, strings.TrimSuffix(spec.Record(domain).Name, ".")
}

func (b bed) cannotAssume(account awssim.Account) {
	b.Intercept(func(call awssim.Call) awssim.Fault {
		if call.Resource == roleIn(account) {
			return awssim.Fault{Error: awssim.Denial(call)}
		}
		return awssim.Fault{}
	})
}

func TestTheNightlyJobLooksAfterAnOrganization(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		b.SetAccount("444444444444", "SUSPENDED")
		b.SetAccount(accountB, "ACTIVE")
		_, name := b.claimedIn(accountA, "example.com")
		assert.Contains(t, b.night(cli.Clean), "in 3 accounts")

		preview, previewName := b.claimedIn(accountB, "pr-1.example.com")
		b.DeleteCertificate(preview)
		b.Remove(name, "CNAME")
		b.night(cli.Clean)
		b.RequireGone(previewName)
		b.RequireClaimed(name, "web")
		assert.Empty(t, b.Protected(b.Zone))
	})
}

func TestNothingOfAnAccountThatCannotBeReachedIsDeleted(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		lostA, nameA := b.claimedIn(accountA, "example.com")
		lostB, nameB := b.claimedIn(accountB, "example.com")
		b.DeleteCertificate(lostA)
		b.DeleteCertificate(lostB)
		b.cannotAssume(accountA)
		assert.Contains(t, b.night(cli.Failed), roleIn(accountA))
		b.night(cli.Clean, "--skip-account", string(accountA))
		b.says(cli.Clean, "release --owner web --yes --skip-account", string(accountA), organization)
		assert.Contains(t, b.night(cli.Failed, "--skip-account", "222222222223"), "is not in the organization")
		b.RequireClaimed(nameA, "web")
		b.RequireGone(nameB)
	})
}

func TestAccountsWithOneTagAreJudgedTogether(t *testing.T) {
	const first, second awssim.Account = "600000000035", "600000000533"
	onBed(t, func(t *testing.T, b bed) {
		lost, lostName := b.claimedIn(first, "pr-1.example.com")
		_, name := b.claimedIn(second, "example.com")
		_, keptName := b.claimedIn(second, "www.example.com")
		b.EditSidecar(keptName, `^"owner=.*`, "")
		b.DeleteCertificate(lost)
		before := b.Text()
		b.says(cli.Clean, "sweep --yes --skip-account", string(second), organization)
		b.cannotAssume(second)
		b.says(cli.Failed, "sweep --yes", organization)
		require.Equal(t, before, b.Text())
		b.Intercept(nil)
		b.says(cli.Clean, "sweep --yes", "--role="+roleIn(first), "--role="+roleIn(second), dnsRole)
		b.RequireGone(lostName)
		b.RequireClaimed(name, "web")
		b.RequireClaimed(keptName)
	})
}

func TestRepairNamesWhatItDoesNotRestore(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn, name := b.servingIn(accountA, "example.com")
		b.Remove(name, "CNAME")
		output := b.says(cli.Clean, "repair --yes", organization)
		assert.NotContains(t, output, "Nothing to repair")
		b.paste(output)
		assert.True(t, b.WouldRenew(arn))
	})
}

func TestAnotherToolsCertificateGetsItsRecordAndLaterLosesIt(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn := b.RequestCertificate(awssim.CertificateSpec{Names: []string{"cdk.example.com"}, Account: accountA})
		output := b.says(cli.Findings, "repair --yes --name cdk.example.com", organization)
		b.RequireEmpty()
		assert.Contains(t, output, "repair --name "+arn)
		b.paste(output)
		older, _ := b.servingIn(accountB, "console.example.com")
		assert.Contains(t, b.says(cli.Failed, "adopt --unclaimed --yes", organization), "needs --zone")
		b.says(cli.Clean, "adopt --unclaimed --yes --zone example.com", organization)
		b.night(cli.Clean)
		assert.Equal(t, awssim.Issued, b.Certificate(arn).Status)
		assert.True(t, b.WouldRenew(older))

		b.DeleteCertificate(arn)
		b.DeleteCertificate(older)
		b.night(cli.Clean)
		b.RequireEmpty()
		assert.Contains(t, b.says(cli.Failed, "repair --yes --name", arn, organization), "ACM does not have")
	})
}

func TestRequestsForCentralZonesDoNotGrowWithTheAccounts(t *testing.T) {
	var requests []int
	for _, accounts := range []int{2, 12} {
		onBed(t, func(_ *testing.T, b bed) {
			for i := range 12 {
				lost, _ := b.claimedIn(awssim.Account(fmt.Sprint(200000000000+i%accounts)), fmt.Sprintf("pr-%d.example.com", i))
				b.DeleteCertificate(lost)
			}
			before := len(b.Calls("route53:*Record*"))
			b.says(cli.Clean, "sweep --yes", organization, dnsRole)
			b.RequireEmpty()
			requests = append(requests, len(b.Calls("route53:*Record*"))-before)
		})
	}
	assert.Equal(t, requests[0], requests[1])
}

func TestAnOrganizationThatCannotBeListedSaysWhereToRun(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		assert.Contains(t, b.says(cli.Failed, "audit --organization", roleIn(accountA)), "not its ARN")
		t.Setenv("AWS_ACCESS_KEY_ID", string(accountA))
		assert.Contains(t, b.says(cli.Failed, "audit", organization), "management account")
	})
}

func TestARecordWithTheDNSAccountsTagStaysForAnotherAccountsCertificate(t *testing.T) {
	onBed(t, func(t *testing.T, b bed) {
		arn, name := b.claimedIn(accountA, "example.com")
		b.EditSidecar(name, `^"owner=.*`, "")
		b.EditSidecar(name, `account=\w+`, "account="+string(ledger.NewAccountTag(string(awssim.DefaultAccount))))
		b.says(cli.Clean, "sweep --yes", organization)
		assert.True(t, b.WouldRenew(arn))
	})
}
