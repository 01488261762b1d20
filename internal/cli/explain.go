package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

type explainCommand struct {
	marginFlag
	Subject subject `arg:"" name:"NAME|ARN" help:"A record's name, a domain, or the ARN of a certificate."`
}

// subject is a name or a certificate.
type subject struct {
	name dns.Name
	arn  certs.ARN
}

func parseSubject(typed string) (parsed subject, err error) {
	if strings.Contains(typed, ":") && !strings.Contains(typed, "://") {
		parsed.arn, err = certs.ParseARN(typed)
	} else {
		parsed.name, err = parseName(typed)
	}
	return parsed, err
}

type explanation struct {
	Records      []explainedRecord   `json:"records"`
	Certificates []judgedCertificate `json:"certificates"`
}

type explainedRecord struct {
	recordID
	Origin    ledger.Origin `json:"origin,omitempty"`
	Protected bool          `json:"protected"`
	Claims    []listedClaim `json:"claims"`
	NeededBy  []string      `json:"needed_by"`
	// Deletes and kept say what a last release would do.
	Deletes bool `json:"last_release_deletes"`
	kept
	Sentences []string `json:"sentences"`
}

func (c explainCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Checker.Margin = c.margin()
	var found fleet.Explanation
	if c.Subject.name != "" {
		found = survey.ExplainName(ctx, c.Subject.name, call.scope.Zones)
	} else {
		found = survey.ExplainCertificate(ctx, c.Subject.arn, call.scope.Zones)
	}
	return explanation{Records: lo.Map(found.Records, call.explainRecord), Certificates: judged(found.Certificates, call)}
}

func (i invocation) explainRecord(found fleet.Explained, _ int) explainedRecord {
	record := explainedRecord{
		Protected: found.Protection.Name != "", Claims: listClaims(found.Sidecar.Claims()),
		NeededBy: lo.Map(found.Certificates, func(c certs.Certificate, _ int) string { return c.ARN.String() }),
		Deletes:  found.LastRelease.DeletedRecord, kept: keptFor(found.LastRelease.Kept.Reason),
	}
	say := func(format string, args ...any) {
		record.Sentences = append(record.Sentences, fmt.Sprintf(format, args...))
	}
	if found.Zone == nil {
		record.recordID = recordID{Name: found.Record.Name, Type: dns.CNAME, label: string(found.Record.Name)}
		say("It has no usable zone in reach: %v.", found.Unplaced)
	} else {
		record.recordID, record.Origin = identify(found.Entry), found.Pair.Origin()
		record.Sentences = describeRecord(found, record.Value)
	}
	if wanted := found.Record; wanted.Name != "" && (found.Zone == nil || !found.Pair.Serves(wanted)) {
		say("ACM wants a CNAME to %s.", wanted.Value)
	}
	for _, claim := range record.Claims {
		say("%s holds claim %s%s%s%s.", claim.Owner, claim.ID, either(claim.Since == "", "", " since "+claim.Since),
			either(claim.Certificate == "", "", ", for the certificate "+string(claim.Certificate)),
			either(claim.Pending, "; its apply has not finished", ""))
	}
	for _, certificate := range found.Certificates {
		say("%s needs it, and is %s.", certificate.ARN, usage(certificate.InUse, certificate.Exported, certificate.UsedBy))
	}
	if len(found.Certificates) == 0 && record.Type == dns.CNAME {
		say("No live certificate that could be seen needs it.%s",
			either(ledger.IsACM(dns.Record{Type: dns.CNAME, Value: record.Value}),
				" It may be for another account, App Runner, Amplify or an ACME endpoint, whose certificates cannot be seen.", ""))
	}
	if found.Sidecar != nil {
		say("%s", i.describeLastRelease(found))
	}
	return record
}

func describeRecord(found fleet.Explained, value string) []string {
	where := fmt.Sprintf("It is a %s record in zone %s, with the value %s.", found.Pair.Type, found.Zone.Info, value)
	if found.Pair.Set().UnshareableReason != "" {
		where = fmt.Sprintf("It is in zone %s, but cannot be shared as it is.", found.Zone.Info)
	} else if value == "" {
		where = fmt.Sprintf("It is missing from zone %s.", found.Zone.Info)
	}
	if obstacles := found.Pair.Obstacles(); len(obstacles) > 0 {
		where += fmt.Sprintf(" Its name holds %s.", text.List(obstacles))
	}

	origin := "It was made elsewhere, so this provider deletes it only if it is adopted, or with delete_preexisting."
	switch {
	case found.Err != nil:
		origin = fmt.Sprintf("Its claims are not known: %v.", found.Err)
	case found.Sidecar == nil:
		origin = "It has no sidecar, so nobody claims it, and no release would touch it."
	case found.Pair.Origin() == ledger.Created:
		origin = "This provider created it."
	}

	protection := "It is not protected."
	switch {
	case found.ProtectionErr != nil:
		protection = fmt.Sprintf("Whether it is protected is not known: %v.", found.ProtectionErr)
	case found.Protection.Name != "":
		protection = fmt.Sprintf("It is protected, with the comment %q.", found.Protection.Comment)
	}
	return []string{where, origin, protection}
}

func (i invocation) describeLastRelease(found fleet.Explained) string {
	who, outcome := "Its last release would ", found.LastRelease
	if len(found.Sidecar.Claims()) == 0 {
		who = "No claim is left on it. A sweep would "
	}
	switch {
	case outcome.Err != nil:
		return fmt.Sprintf("%sfail: %v.", who, outcome.Err)
	case outcome.DeletedRecord && found.Protection.Name != "":
		return who + "find that no certificate keeps it, but could delete it only once its protection is lifted."
	case outcome.DeletedRecord:
		return who + i.releaseResult(found.Entry, outcome) + ", because no certificate keeps it."
	}
	return who + i.releaseResult(found.Entry, outcome) + either(outcome.Kept.Reason == ledger.KeptAccountUnknown, "", ".")
}

// usage completes "it is ...".
func usage(inUse, exported bool, usedBy []string) string {
	switch {
	case len(usedBy) > 0:
		return "in use by " + text.Join(usedBy)
	case inUse:
		return "in use"
	}
	return either(exported, "exported", "not in use")
}

func (e explanation) needsAction() bool {
	return len(withVerdict(e.Certificates, renewal.WillFail)) > 0
}

var verdictSentences = map[renewal.Verdict]string{
	renewal.WillFail:    "It will fail to renew",
	renewal.Unknown:     "Whether it will renew is not known",
	renewal.NotRenewing: "It is not being renewed through DNS",
	renewal.WillRenew:   "It will renew",
}

func (e explanation) show(page *page, _ bool) {
	for _, record := range e.Records {
		page.row("Record " + record.label)
		for _, sentence := range record.Sentences {
			page.row("  " + sentence)
		}
		page.row()
	}
	for _, c := range e.Certificates {
		page.row("Certificate " + c.ARN)
		page.line("  It is for %s. Its status is %s.", text.Join(c.Names), c.Status)
		page.line("  It is %s.", usage(c.InUse, c.Exported, c.UsedBy))
		if len(c.Owners) > 0 {
			page.line("  Its records are claimed by %s.", text.List(c.Owners))
		}
		if c.Expires != nil {
			page.line("  Its last day is %s.", c.Expires.withDaysLeft())
		}
		if c.RenewalStart != nil {
			page.line("  The first day of its renewal is %s.", c.RenewalStart.withDaysLeft())
		}
		page.coloredRow(verdictColors[c.Verdict], fmt.Sprintf("  %s (%s).", verdictSentences[c.Verdict], c.Verdict))
		for _, problem := range c.Problems {
			page.line("    Problem (%s): %s.", problem.Kind, problem.Problem)
			page.line("    What to do: %s", problem.Action)
		}
		page.row()
	}
}
