package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-shared/internal/ledger"
)

const (
	// newCertificateLag is how long a new certificate may be missing from ACM.
	newCertificateLag = 20 * time.Second

	quickPoll    = 1500 * time.Millisecond
	quickPollFor = 2 * time.Minute
	slowPoll     = 5 * time.Second
)

// Validation asks for the records of a certificate. Request.Wanted is ignored.
type Validation struct {
	Request
	Zones   ZoneChoice
	Exclude []ledger.Name
	// Wait is for issuance, and for a transient holder also for a pending renewal.
	Wait bool
	// Known means that the holder has validated this same certificate before.
	Known bool
}

// Validated is valid even beside an error, as far as it is filled in.
type Validated struct {
	Result
	Certificate Certificate
	// Records has one entry for each name that is not excluded.
	Records map[ledger.Name]Record
}

// Validate claims the records of a certificate and waits for it.
func (e *Engine) Validate(ctx context.Context, v Validation) (Validated, error) {
	out := Validated{Result: Result{Held: v.Held}}
	watch := &certificateWatch{engine: e, arn: v.Certificate, seen: v.Known}
	err := watch.until(ctx, "its validation records", func(c Certificate) (bool, error) {
		if c.Method != "" && c.Method != ByDNS {
			return false, notByDNS(c)
		}
		return len(c.Proofs) > 0 && !slices.ContainsFunc(c.Proofs, func(p Proof) bool { return p.Name == "" }), nil
	})
	if out.Certificate = watch.last; err != nil {
		return out, err
	}
	if out.Records, v.Wanted, err = e.placeProofs(ctx, watch.last.Proofs, v); err != nil {
		return out, err
	}

	renewing := v.Transient && watch.last.Renewal == PendingValidation
	if v.Transient && v.Known && !renewing && watch.last.Status != PendingValidation {
		v.Wanted = nil
	}
	if v.Wait {
		v.await = func(ctx context.Context) error {
			err := watch.until(ctx, "validation", func(c Certificate) (bool, error) {
				if renewing && c.Renewal == Failed {
					return false, renewalFailed(c)
				}
				return c.Status != PendingValidation && (!renewing || c.Renewal == Succeeded), nil
			})
			if err != nil && ctx.Err() != nil {
				return e.stillPending(ctx, watch.last, out.Records)
			}
			return err
		}
	}
	out.Result, err = e.Reconcile(ctx, v.Request)
	out.Certificate = watch.last
	return out, err
}

// placeProofs finds the zone of every name, and lists each distinct record once.
func (e *Engine) placeProofs(ctx context.Context, proofs []Proof, v Validation) (map[ledger.Name]Record, []Record, error) {
	proofs = slices.DeleteFunc(slices.Clone(proofs), func(p Proof) bool { return slices.ContainsFunc(v.Exclude, p.Base().Within) })
	slices.SortStableFunc(proofs, func(a, b Proof) int { return inListOrder(a.Name.Parent(), b.Name.Parent()) })
	records := make([]Record, len(proofs))
	for i, proof := range proofs {
		if _, err := ledger.ParseRecordName(string(proof.Name)); err != nil {
			return nil, nil, certificateErrorf("the record of %s cannot be shared: %v, or list the name in exclude_domains", proof.Domain, err)
		}
		records[i] = Record{Place{Name: proof.Name}, proof.Target}
	}
	records, err := e.Locate(ctx, records, v.Zones)
	if err != nil {
		return nil, nil, err
	}

	byDomain := map[ledger.Name]Record{}
	var distinct []Record
	for i, record := range records {
		zone, err := e.zoneHolding(ctx, record.Place)
		if outside, ok := errors.AsType[*OutsideZoneError](err); ok {
			err = zoneErrorf("the certificate names %s, which is not in zone %s. Give that name its zone in zone_ids, or list it in exclude_domains", proofs[i].Domain, outside.Zone)
		} else if zone.Private {
			err = zoneErrorf("zone %s is private, and ACM looks only at public DNS. Give the public zone of %s", zone, proofs[i].Domain)
		}
		if err != nil {
			return nil, nil, err
		}
		if byDomain[proofs[i].Domain] = record; !slices.Contains(distinct, record) {
			distinct = append(distinct, record)
		}
	}
	return byDomain, distinct, nil
}

// Certificate describes a certificate of the credentials' own account. One that
// ACM does not have comes back as Deleted.
func (e *Engine) Certificate(ctx context.Context, arn ARN) (Certificate, error) {
	identity, err := e.certs.identity(ctx)
	if err != nil {
		return Certificate{}, err
	}
	if identity != arn.Identity {
		return Certificate{}, certificateErrorf("%s belongs to account %s, but the provider's credentials are for account %s in partition %s, so ACM cannot show it. "+
			"Give the provider the certificate's account, and reach DNS in other accounts with dns_role", arn, arn.Account, identity.Account, identity.Partition)
	}
	certificate, err := e.certs.describe(ctx, arn, 0)
	if errors.Is(err, ErrNoCertificate) {
		return Certificate{ARN: arn, Status: Deleted}, nil
	}
	return certificate, err
}

// certificateWatch polls one certificate.
type certificateWatch struct {
	engine *Engine
	arn    ARN
	last   Certificate
	// seen means that the certificate is not new, so its absence is final.
	seen bool
}

func (w *certificateWatch) until(ctx context.Context, what string, done func(Certificate) (bool, error)) error {
	for start := time.Now(); ; {
		certificate, err := w.engine.Certificate(ctx, w.arn)
		if err != nil {
			return err
		}
		if certificate.Status != Deleted || w.seen || time.Since(start) > newCertificateLag {
			if w.last, w.seen = certificate, true; certificate.Status.dead() {
				return certificateDead(certificate)
			}
			if finished, err := done(certificate); finished || err != nil {
				return err
			}
		}
		w.engine.log(ctx, fmt.Sprintf("%s: waiting for %s; pending names: %s", w.arn, what, joined(certificate.pendingDomains())))
		pause := quickPoll
		if time.Since(start) > quickPollFor {
			pause = slowPoll
		}
		if err := sleep(ctx, pause); err != nil {
			return fmt.Errorf("%s: waiting for %s: %w", w.arn, what, err)
		}
	}
}

func (c Certificate) pendingDomains() []ledger.Name {
	var pending []ledger.Name
	for _, proof := range c.Proofs {
		if !proof.Validated {
			pending = append(pending, proof.Domain)
		}
	}
	return pending
}
