package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

func (e *examination) checkCredentials(ctx context.Context) Result {
	identity, err := e.engine.Certs.Identity(ctx)
	if errors.Is(err, dns.ErrNoCredentials) {
		return Result{Status: Skipped, Detail: "none are configured; only Route 53 and ACM need them"}
	} else if err != nil {
		return Result{Err: err}
	}
	e.Accounts = []string{identity.Account}
	return Result{Detail: fmt.Sprintf("account %s in partition %s", identity.Account, identity.Partition)}
}

// checkRegions lists every region's certificates, as a last release does. To describe one proves that right too.
func (e *examination) checkRegions(ctx context.Context) Result {
	if len(e.Accounts) == 0 {
		return Result{Status: Skipped, Detail: "it needs AWS credentials"}
	}
	listed, err := e.engine.Certs.Summaries(ctx)
	e.Certificates = len(listed)
	if err == nil && len(listed) > 0 {
		_, err = e.engine.Certs.Describe(ctx, listed[0].ARN, dns.Cached)
	}
	return Result{Err: err}
}

// checkZone reports whether the zone is in reach.
func (e *examination) checkZone(ctx context.Context, selector zones.Selector) bool {
	reach := e.run(ctx, Check{ID: "zone", Title: "The zone is in reach"}, func(ctx context.Context) Result {
		err := e.reach(ctx, selector)
		return Result{Err: err, Detail: e.zone.Info.String()}
	})
	if reach.Status != Passed {
		return false
	}
	e.Zones = 1
	e.run(ctx, Check{ID: "public", Title: "The zone is public"}, e.checkPublic)
	e.run(ctx, Check{ID: "delegated", Title: "The zone is delegated"}, e.checkDelegated)
	e.checkOptionalRights(ctx)
	return true
}

// reach finds the zone, and reads it with the credentials that an apply would use for its names.
func (e *examination) reach(ctx context.Context, selector zones.Selector) error {
	found, failures := e.engine.Zones.Select(ctx, selector)
	if len(failures) > 0 {
		return failures[0]
	}
	if len(found) > 1 {
		return fmt.Errorf("%s and %s have the same name; give --zone the id of one", found[0].Info, found[1].Info)
	}
	zone, err := e.engine.Zones.Open(ctx, found[0].ID, found[0].Info.Name)
	if e.zone = zone; err == nil {
		_, err = zone.Read(ctx, []dns.Name{NewName(zone.Info.Name)}, dns.Fresh)
	}
	return err
}

func (e *examination) checkPublic(context.Context) Result {
	const remedy = "Give the zone that public DNS uses for the domain: ACM sees no other."
	switch zone := e.zone.Info; {
	case zone.Private:
		return Result{Err: fmt.Errorf("zone %s is private", zone), Remedy: remedy}
	case zone.NotServing != "":
		return Result{Err: fmt.Errorf("zone %s %s", zone, zone.NotServing), Remedy: remedy}
	case zone.Flattens:
		problem := renewal.Flattened(zone)
		return Result{Err: errors.New(problem.Cause), Remedy: problem.NextStep}
	}
	return Result{}
}

// checkDelegated asks the zones that are in reach, and then public DNS.
func (e *examination) checkDelegated(ctx context.Context) Result {
	if e.zone.Info.Private || e.zone.Info.NotServing != "" {
		return Result{Status: Skipped, Detail: "the zone is not public"}
	}
	walk := e.engine.Zones.Walk(ctx, zones.Query{Name: NewName(e.zone.Info.Name), Known: []zones.Listed{e.zone}})
	err := cmp.Or(walk.Err, walk.Why(e.zone.ID))
	if err == nil && e.engine.Resolver.Off() {
		return Result{Status: Skipped, Detail: "there is no resolver to ask; give one with --resolver"}
	} else if err == nil {
		_, err = e.engine.Zones.Confirm(ctx, e.zone)
	}
	if err != nil {
		return Result{Err: err}
	}
	servers, _ := e.engine.Resolver.NameServers(ctx, e.zone.Info.Name)
	return Result{Detail: "to " + text.Join(servers)}
}

// unknownChange is no change's id. Whoever may ask Route 53 about changes is told so.
const unknownChange dns.Receipt = "C00000000000000000000"

// checkOptionalRights tries those that an apply can do without. If one is denied, its check is skipped.
func (e *examination) checkOptionalRights(ctx context.Context) {
	try := func(id, title, remedy string, use func(context.Context) error) {
		e.run(ctx, Check{ID: id, Title: "Optional: " + title}, func(ctx context.Context) Result {
			err := use(ctx)
			if errors.Is(err, dns.ErrDenied) {
				return Result{Status: Skipped, Err: err, Remedy: remedy}
			}
			return Result{Err: err}
		})
	}
	if _, atRoute53 := e.zone.Protector(); !atRoute53 {
		try("read_zone", "the whole zone can be read",
			"Allow that, which on a name server is a zone transfer. The other commands need it.",
			func(ctx context.Context) error { return failureOf(e.zone.ReadAll(ctx)) })
		return
	}
	try("list_zones", "zones can be found by name",
		"Allow route53:ListHostedZonesByName, or set zone_id or zone_ids on every resource.",
		func(ctx context.Context) error {
			_, failures := e.engine.Zones.Above(ctx, e.zone.Info.Name)
			return dns.Except(errors.Join(failures...), zones.ErrUnusable) // A private zone is not listed.
		})
	try("list_protections", "protections can be listed",
		"Allow route53:ListResourceRecordSetProtections, so that a plan can tell when one will keep a record.",
		func(ctx context.Context) error { return failureOf(e.zone.Protections(ctx)) })
	try("await_changes", "changes can be waited for",
		"Allow route53:GetChange if you set wait_for_propagation, or if the zone has accelerated recovery.",
		func(ctx context.Context) error { return dns.Except(e.zone.Await(ctx, unknownChange), dns.ErrLost) })
}

func failureOf[T any](_ T, err error) error { return err }
