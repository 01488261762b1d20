package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

type auditCommand struct {
	marginFlag
	Ignore []kinds `sep:"none" placeholder:"KIND" help:"A kind of finding to leave out. Repeatable."`
	Unused bool    `help:"Also list ACM's records that no certificate of these accounts needs. None is deleted."`
}

type findings []finding

type finding struct {
	Kind   fleet.FindingKind `json:"kind"`
	Name   dns.Name          `json:"name"`
	ZoneID dns.ZoneID        `json:"zone_id,omitempty"`
	// Certificate is the first of Certificates to renew.
	Certificate  string   `json:"certificate_arn,omitempty"`
	Certificates []string `json:"certificate_arns,omitempty"`
	RenewalStart *date    `json:"renewal_starts,omitempty"`
	Problem      string   `json:"problem"`
	Action       string   `json:"action"`
}

func (c auditCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Checker.Margin = c.margin()
	survey.Read(ctx, call.scope)
	everything := survey.Audit(ctx)
	if c.Unused {
		everything = append(everything, survey.Unused(ctx)...)
	}
	all, ignored := findings{}, slices.Concat(c.Ignore...)
	for _, found := range everything {
		if slices.Contains(ignored, found.Kind) {
			continue
		}
		one := finding{Kind: found.Kind, Name: found.Name}
		one.Problem, one.Action = describeFinding(found, call)
		if found.Zone != nil {
			one.ZoneID = found.Zone.ID
		}
		if len(found.AtRisk) > 0 {
			one.Certificates = lo.Map(found.AtRisk, func(c certs.Certificate, _ int) string { return c.ARN.String() })
			one.Certificate, one.RenewalStart = one.Certificates[0], renewalStart(found.AtRisk[0])
		}
		all = append(all, one)
	}
	return all
}

func describeFinding(f fleet.Finding, call invocation) (problem, action string) {
	owners := text.List(f.Sidecar.Owners())
	switch f.Kind {
	case fleet.ClaimedMissing:
		return fmt.Sprintf("%s is gone, though it is claimed by %s", f.Pair.Key, owners),
			"Apply a configuration that claims it, or for a record of ACM's run in its account: " +
				call.suggest("repair --yes")
	case fleet.ClaimedChanged:
		return fmt.Sprintf("it is claimed by %s, and was changed to %s", owners, text.List(f.Pair.Sets[f.Name])),
			either(f.Pair.Set().IsProxied(), "Turn the proxy off for that record (DNS only).",
				"Restore the old value; or delete the record and apply a configuration that claims it.")
	case fleet.ClaimNotServed:
		return fmt.Sprintf("claim %s of %s on %s is only in a zone that DNS does not use for it: %v",
				f.Claim.ID, f.Claim.Owner, f.Pair.Key, f.RuledOut),
			"Have that owner apply with the zone that serves, or correct the delegation. If the claim is a leftover, run: " +
				call.suggest(fmt.Sprintf("release --claim-id %s --zone %s --yes", f.Claim.ID, text.ShellWord(f.Zone.ID)))
	case fleet.CertificateGone:
		command := either(f.Pair.Type == dns.CNAME, "sweep", "release --claim-id "+string(f.Claim.ID))
		return fmt.Sprintf("claim %s of %s is for the certificate %+q, which no longer exists",
				f.Claim.ID, f.Claim.Owner, f.Claim.Cert),
			"Apply or destroy that configuration; if its state is lost, run: " + call.suggest(command+" --yes")
	case fleet.Unneeded:
		return fmt.Sprintf("no claim is left on %s, and no certificate needs what was kept", f.Pair.Key),
			"Run: " + call.suggest("sweep --yes")
	case fleet.Unused:
		if len(call.regions) > 0 {
			return "no live certificate of these accounts in " + text.Join(call.regions) + " needs it",
				"Keep it until a run over every region finds the same."
		}
		return fmt.Sprintf("no live certificate of these accounts needs it, yet it lets some account issue for %s%s",
				f.Name.Parent(), either(owners == "", "", "; it is claimed by "+owners)),
			"Remove it, unless it is for another account, App Runner, Amplify or an ACME endpoint."
	case fleet.NearlyFull:
		percent := f.Sidecar.PercentFull(f.Zone.Rules().SidecarLimit)
		return fmt.Sprintf("the sidecar of %s is %d%% full", f.Pair.Key, percent),
			"Run sweep, or release claims that are no longer needed."
	case fleet.Unreadable:
		return describeUnreadable(f.Entry)
	}
	if f.Problem.Kind == renewal.RecordMissing && owners != "" {
		f.Problem.Cause += ", though it is claimed by " + owners
	}
	return f.Problem.Cause, call.nextStep(f.Problem)
}

func describeUnreadable(entry fleet.Entry) (problem, action string) {
	if entry.Err != nil {
		return entry.Err.Error(), "Do as the problem says. Until then, nobody can claim this record."
	}
	values := entry.Sidecar.Unreadable()
	return fmt.Sprintf("%s holds %s that cannot be read, such as %+.80q",
			entry.Pair.Key.Sidecar(), counted(len(values), "value"), values[0]),
		"Mend or remove them by hand. Until then, the record is never deleted."
}

func (f findings) needsAction() bool { return len(f) > 0 }

func (f findings) show(page *page, complete bool) {
	if len(f) == 0 {
		page.none("No findings", complete)
		return
	}
	for _, one := range f {
		page.line("%s: %s", one.Kind, one.Name)
		page.detail("Zone", string(one.ZoneID))
		page.detail("Certificate", one.Certificate+andMore(len(one.Certificates)-1))
		page.detail("Renewal starts", one.RenewalStart.withDaysLeft())
		page.detail("Problem", one.Problem)
		page.detail("What to do", one.Action)
		page.row()
	}
	page.line("Findings: %d.", len(f))
}
