package claims

import (
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// plan is what a request comes to. An apply writes its steps, and a preview or a refresh decides them on a read.
type plan struct {
	Request
	// claims are the wanted records in their configured zones, and then in the other zones that the
	// holder keeps up. They are in place before anything is released.
	claims []placement
	// refused are the wanted records that have no usable zone.
	refused []placement
	// releases are the other places where the holder has, or will then have, a claim.
	releases []surplus
	// account is for the headers of the claims.
	account ledger.AccountTag
}

// plan writes nothing. Beside an error, it has the records that could be placed.
func (e *Engine) plan(ctx context.Context, request Request) (plan, error) {
	p := plan{Request: request}
	p.Held = slices.Clone(request.Held)
	if request.Certificate.Ref() != "" {
		p.account = request.Certificate.Tag()
	}
	p.claims, p.refused = lo.FilterReject(e.place(ctx, request), func(claim placement, _ int) bool {
		return claim.err == nil
	})
	if len(p.refused) > 0 || p.Partial {
		return p, failures(lo.Map(p.refused, func(claim placement, _ int) error { return claim.err }))
	}

	var err error
	if !p.New {
		err = e.addCopied(ctx, &p, e.findSurplus(ctx, &p))
	}
	e.addCopies(ctx, &p)
	claimed := setOf(p.claimedPlaces())
	p.releases = lo.Reject(p.releases, func(old surplus, _ int) bool { return claimed[old.Place] })
	if p.Transient {
		for _, claim := range p.claims {
			p.releases = append(p.releases, surplus{site: claim.site, standing: claim.standing, movesTo: claim.movesTo})
		}
	}
	return p, err
}

// notices are what holds whether or not the plan is applied.
func (p plan) notices() (notices []Notice) {
	for _, claim := range p.claims {
		notices = append(notices, claim.notices...)
	}
	if p.New && len(p.refused) == 0 {
		for _, imported := range lo.Without(p.Held, p.claimedPlaces()...) {
			notices = append(notices, imported.notice(RecordKept, "%s was imported or moved to this resource, which leads "+
				"to another record or zone. It has no claim yet, so the apply leaves it in DNS", imported))
		}
	}
	return notices
}

func (p plan) claimedPlaces() []Place {
	return lo.Map(p.claims, func(claim placement, _ int) Place { return claim.Place })
}

// round is one round of writes to the wanted records. A preview decides the zero round.
type round struct {
	// pending marks the claims of a create that has yet to wait.
	pending bool
	// keepCert is for an update whose certificate is not issued yet.
	keepCert bool
	// propagate means that the commits must reach the name servers.
	propagate bool
	// rewrite is for records whose commit was lost.
	rewrite bool
}

// awaits reports whether the commit of a record must be seen to reach the name servers.
func (r round) awaits(claim placement) bool { return r.propagate || claim.zone.Info.MayLoseChanges }

func (p plan) claimSteps(claims []placement, how round) []Step {
	adopted, policies := setOf(p.AlreadyAdopted), p.heldPolicies()
	return lo.Map(claims, func(claim placement, _ int) Step {
		want := p.want(claim.record)
		want.Claim.Pending, want.KeepCert, want.ForceWrite = how.pending, how.keepCert, how.awaits(claim)
		want.Account, want.TTL, want.SetTTL, want.CreateCAASet = p.account, p.TTL, p.SetTTL, p.CreateCAASet
		want.Adopt, want.Supersede = p.Adopt && !adopted[claim.Place], p.New && !how.pending
		if p.Certificate.Ref() == "" && !ledger.TakesCredentialsAccount(want.Record) {
			want.Account = ""
		}
		want.Replaces = lo.Without(policies[policySlotOf(claim.Place)], claim.Key)
		step := p.step(claim.zone.Zone, claim.Key, want)
		step.rewrite = how.rewrite
		return step
	})
}

// want is the part of a claim that a refresh compares.
func (h Holder) want(record dns.Record) ledger.Want {
	claim := ledger.Claim{ID: h.ID, Owner: h.Owner, Since: time.Now(), Cert: h.Certificate.Ref()}
	return ledger.Want{Claim: claim, Record: record, Account: h.Certificate.Tag()}
}

// releaseStep can leave the claim in place while a certificate in use needs the record, or in a destroy any other.
func (h Holder) releaseStep(old surplus, deferInUse bool) Step {
	release := ledger.Release{IDs: []ledger.ClaimID{h.ID}, Cert: h.Certificate.Ref()}
	release.Defer, release.DeferIdle = deferInUse, deferInUse && h.destroyed
	// A replacement is a destroy too, and its create knows nothing of the old zone.
	release.LeaveRecord = h.destroyed && old.standing == leaving
	step := h.step(old.zone.Zone, old.Key, release)
	if old.standing == left && !h.destroyed {
		step.keepIfInUse = new(false) // Its certificates now use the copy in the new zone.
	}
	return step
}
