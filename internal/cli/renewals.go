package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

type marginFlag struct {
	MinDaysLeft days `default:"21" placeholder:"N" help:"A certificate in use fails under this many days left (21)."`
}

func (f marginFlag) margin() time.Duration { return time.Duration(f.MinDaysLeft) * day }

type renewalsCommand struct {
	marginFlag
	Within     *days `placeholder:"45d" help:"Only those whose renewal starts within this many days, or has begun."`
	Prometheus bool  `help:"Print gauges for a textfile collector."`
}

type renewalReport struct {
	certificates []judgedCertificate
	renewalsCommand
}

func (r *renewalReport) MarshalJSON() ([]byte, error) { return json.Marshal(r.certificates) }

type judgedCertificate struct {
	ARN          string           `json:"arn"`
	Account      string           `json:"account"`
	Region       certs.Region     `json:"region"`
	Names        []dns.Name       `json:"names"`
	Status       certs.Status     `json:"status"`
	InUse        bool             `json:"in_use"`
	Exported     bool             `json:"exported"`
	UsedBy       []string         `json:"used_by"`
	Owners       []ledger.Owner   `json:"owners"`
	Expires      *date            `json:"expires"`
	RenewalStart *date            `json:"renewal_starts"`
	Verdict      renewal.Verdict  `json:"verdict"`
	Problems     []renewalProblem `json:"problems"`
}

type renewalProblem struct {
	Kind    renewal.Kind `json:"kind"`
	Name    dns.Name     `json:"name,omitempty"`
	Problem string       `json:"problem"`
	Action  string       `json:"action"`
}

func (c renewalsCommand) run(ctx context.Context, survey *fleet.Survey, call invocation) report {
	survey.Checker.Margin = c.margin()
	survey.Read(ctx, call.scope)
	var by time.Time
	if c.Within != nil {
		by = time.Now().AddDate(0, 0, int(*c.Within))
	}
	return &renewalReport{certificates: judged(survey.Renewals(ctx, by), call), renewalsCommand: c}
}

func judged(all []fleet.Assessed, call invocation) []judgedCertificate {
	return lo.Map(all, func(one fleet.Assessed, _ int) judgedCertificate {
		return judgedCertificate{
			ARN: one.ARN.String(), Account: one.ARN.Account, Region: one.ARN.Region, Names: one.Names,
			Status: one.Status, InUse: one.InUse, Exported: one.Exported, UsedBy: append([]string{}, one.UsedBy...),
			Owners:  append([]ledger.Owner{}, one.Owners...),
			Expires: dateOf(one.NotAfter), RenewalStart: renewalStart(one.Certificate), Verdict: one.Verdict,
			Problems: lo.Map(one.Problems, func(p renewal.Problem, _ int) renewalProblem {
				return renewalProblem{Kind: p.Kind, Name: p.Name, Problem: p.Cause, Action: call.nextStep(p)}
			}),
		}
	})
}

func (c judgedCertificate) firstName() string {
	if len(c.Names) == 0 {
		return "-"
	}
	return string(c.Names[0])
}

func (c judgedCertificate) shortNames() string { return c.firstName() + andMore(len(c.Names)-1) }

func (c judgedCertificate) shortOwners() string {
	return cmp.Or(lo.FirstOrEmpty(c.Owners).String(), "-") + andMore(len(c.Owners)-1)
}

func withVerdict(all []judgedCertificate, verdict renewal.Verdict) []judgedCertificate {
	return lo.Filter(all, func(c judgedCertificate, _ int) bool { return c.Verdict == verdict })
}

func (r *renewalReport) needsAction() bool {
	return len(withVerdict(r.certificates, renewal.WillFail)) > 0
}

var verdictColors = map[renewal.Verdict]*color.Color{
	renewal.WillFail:    color.New(color.FgRed, color.Bold),
	renewal.Unknown:     color.New(color.FgYellow),
	renewal.NotRenewing: color.New(color.Faint),
	renewal.WillRenew:   color.New(color.FgGreen),
}

func (r *renewalReport) show(page *page, complete bool) {
	if len(r.certificates) == 0 {
		message := "No certificates"
		if r.Within != nil {
			message = "There is none whose renewal starts within " + counted(int(*r.Within), "day")
		}
		page.none(message, complete)
		return
	}
	page.row("ACCOUNT", "REGION", "NAMES", "EXPIRES", "RENEWAL STARTS", "OWNERS", "VERDICT")
	for _, c := range r.certificates {
		verdict := string(c.Verdict)
		if kinds := lo.Map(c.Problems, func(p renewalProblem, _ int) renewal.Kind { return p.Kind }); len(kinds) > 0 {
			verdict += " (" + text.Join(lo.Uniq(kinds)) + ")"
		}
		page.coloredRow(verdictColors[c.Verdict], c.Account, string(c.Region), c.shortNames(),
			cmp.Or(c.Expires.withDaysLeft(), "-"), cmp.Or(c.RenewalStart.withDaysLeft(), "-"), c.shortOwners(), verdict)
	}
	troubled := slices.Concat(withVerdict(r.certificates, renewal.WillFail), withVerdict(r.certificates, renewal.Unknown))
	for _, c := range withVerdict(r.certificates, renewal.NotRenewing) {
		if len(c.Problems) > 1 { // The first only says why ACM does not renew it.
			troubled = append(troubled, c)
		}
	}
	for _, c := range troubled {
		page.row()
		page.coloredRow(verdictColors[c.Verdict], fmt.Sprintf("%s: %s", c.Verdict, c.shortNames()))
		page.detail("Certificate", c.ARN)
		page.detail("Expires", c.Expires.withDaysLeft())
		page.detail("Owners", text.List(c.Owners))
		for _, problem := range c.Problems {
			page.detail("Problem", problem.Problem)
			page.detail("What to do", problem.Action)
		}
	}
	var counts []string
	for _, verdict := range renewal.Verdicts {
		if count := len(withVerdict(r.certificates, verdict)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, strings.ReplaceAll(string(verdict), "_", " ")))
		}
	}
	page.row()
	page.line("Certificates%s: %s.", either(complete, "", " that could be seen"), text.Join(counts))
}
