package messages

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/wait"
)

// willNotRenew keeps the title of ACM's own report, where there is one.
func willNotRenew(n claims.WillNotRenew) warning {
	w := warning{title: CertificateWillNotRenew}
	c := n.Certificate
	if c.Status.Dead() || slices.ContainsFunc(n.Problems, func(p renewal.Problem) bool {
		return p.Kind == renewal.RenewalFailed || p.Kind == renewal.RenewalPending
	}) {
		w.title = troubleTitle(c)
	}

	w.fact = Paragraphs(fmt.Sprintf("As things stand, %s will not renew.", c.ARN), problemsText(n.Problems))
	w.advice = "To see everything about it, run:" + indented(program+" explain "+text.ShellWord(c.ARN.String()))
	return w
}

func troubleTitle(c certs.Certificate) Title {
	switch {
	case c.Status.Dead():
		return CertificateUnusable
	case c.Renewal == certs.Failed:
		return CertificateNotRenewed
	}
	return CertificateWaiting
}

func certificateAdvice(err error) string {
	// A CAA set that public DNS showed is already in the message, with more exact advice.
	stuck, _ := errors.AsType[*claims.StuckError](err)
	explained := stuck != nil && slices.ContainsFunc(stuck.Problems, func(p renewal.Problem) bool {
		return p.Kind == renewal.CAAForbids
	})
	general := func(reason string) string {
		if explained && reason == "CAA_ERROR" {
			return ""
		}
		return renewal.Remedy(reason)
	}
	if dead, ok := errors.AsType[*certs.DeadError](err); ok && dead.Status == certs.Deleted {
		return "Correct the ARN, or request a new certificate."
	} else if ok {
		return general(dead.Reason) +
			"Request a new certificate, for example with terraform apply -replace on the aws_acm_certificate."
	}
	if failed, ok := errors.AsType[*certs.RenewalError](err); ok {
		return general(failed.Reason) + "Replace the certificate before it expires."
	}
	switch {
	case is[*certs.MethodError](err):
		return `Remove this resource, or request a public certificate with validation_method = "DNS".`
	case is[*certs.AccountError](err):
		return "Give the provider the certificate's account, and reach DNS in other accounts with dns_role."
	}
	return "ACM keeps looking, and goes on by itself once each record resolves."
}

func problemsText(problems []renewal.Problem) string {
	return firstFew(lo.Map(problems, func(p renewal.Problem, _ int) string {
		return strings.TrimSpace(Sentence(errors.New(p.Cause)) + " " + text.Printable(p.NextStep))
	}))
}

// stuckDetail says what ACM is waiting for, and what DNS shows.
func stuckDetail(stuck *claims.StuckError) string {
	head := Sentence(stuck.Cause)
	if c := stuck.Certificate; c.Renewal == certs.PendingValidation && errors.Is(stuck, claims.ErrStillPending) {
		head = fmt.Sprintf("ACM cannot renew %s until these records resolve.", c.ARN)
	} else if wait.Ended(stuck) || errors.Is(stuck, claims.ErrStillPending) {
		head = fmt.Sprintf("ACM has not validated %s yet. %s", c.ARN, head)
	}
	return Paragraphs(head, problemsText(stuck.Problems))
}
