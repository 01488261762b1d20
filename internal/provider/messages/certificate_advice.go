package messages

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/wait"
)

func certificateAdvice(err error) string {
	switch stuck, _ := errors.AsType[*claims.StuckError](err); {
	case errors.Is(err, certs.ErrNotByDNS):
		return `Remove this resource, or request a public certificate with validation_method = "DNS".`
	case errors.Is(err, certs.ErrOtherAccount):
		return "Give the provider the certificate's account, and reach DNS in other accounts with dns_role."
	case stuck == nil || !errors.Is(err, certs.ErrFailed):
		return "ACM keeps looking, and goes on by itself once each record resolves."
	case stuck.Certificate.Status == certs.Deleted:
		return "Correct the ARN, or request a new certificate."
	default:
		return renewal.AfterFailure(stuck.Certificate, stuck.Problems)
	}
}

// detail is an error in sentences. For a certificate that is stuck, it says what ACM waits for and what DNS shows.
func detail(err error) string {
	head := Sentence(err)
	stuck, isStuck := errors.AsType[*claims.StuckError](err)
	if !isStuck {
		return head
	}
	if c := stuck.Certificate; c.Renewal == certs.PendingValidation && errors.Is(stuck, claims.ErrStillPending) {
		head = fmt.Sprintf("ACM cannot renew %s until these records resolve.", c.ARN)
	} else if wait.Ended(stuck) || errors.Is(stuck, claims.ErrStillPending) {
		head = fmt.Sprintf("ACM has not validated %s yet. %s", c.ARN, head)
	}
	return Paragraphs(head, firstFew(lo.Map(stuck.Problems, func(p renewal.Problem, _ int) string {
		return strings.TrimSpace(Sentence(errors.New(p.Cause)) + " " + text.Printable(p.NextStep))
	})))
}
