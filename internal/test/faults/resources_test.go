package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
)

// operationLimit stands for a resource's timeout. It leaves room for a few requests that get no answer.
const operationLimit = 3 * time.Minute

// state is what Terraform saves after an operation, with what it shows.
type state struct {
	claims.Result
	// status is set by a refresh only.
	status ledger.Status
	err    error
}

// operation works on the resources of one domain.
type operation func(ctx context.Context, w *world, engine *claims.Engine, domain string) state

var operations = map[string]operation{
	"create":                create,
	"update":                update,
	"refresh":               refresh,
	"destroy":               destroy(web),
	"destroy-validation":    destroy(site),
	"validate":              validate(false),
	"validate-until-issued": validate(true),
	"refresh-validation":    refreshValidation,
}

func unplaced(records ...dns.Record) []claims.Record {
	return lo.Map(records, func(record dns.Record, _ int) claims.Record { return claims.Record{Record: record} })
}

func create(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
	request := w.resource(newcomer, domain)
	request.New, request.WaitForPropagation = true, true
	request.Wanted = unplaced(proof("new", domain), proof("www", domain), value(domain, dns.TXT, "new=1"))
	result, err := engine.Reconcile(ctx, request)
	return state{Result: result, err: err}
}

// update keeps one record, adds one and drops the others.
func update(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
	request := w.resource(web, domain)
	request.Wanted = unplaced(value(domain, dns.TXT, sharedPolicy), madeUp("b", domain))
	result, err := engine.Reconcile(ctx, request)
	return state{Result: result, err: err}
}

// move applies the same records again, where a search for their zone now finds another.
func move(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
	request := w.resource(web, domain)
	for i := range request.Wanted {
		request.Wanted[i].Zone = ""
	}
	result, err := engine.Reconcile(ctx, request)
	return state{Result: result, err: err}
}

// refreshed keeps the old state after an error, as Terraform does.
func refreshed(before claims.Holder, result claims.RefreshResult, err error) state {
	if err != nil {
		return state{Result: claims.Result{ID: before.ID, Held: before.Held}, err: err}
	}
	return state{Result: result.Result, status: result.Status}
}

func refresh(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
	request := w.resource(web, domain)
	// A claim that is no longer wanted stays in the state only while the refresh thinks that it may exist.
	result, err := engine.Refresh(ctx, request.Holder, request.Wanted[1:], request.Zones)
	return refreshed(request.Holder, result, err)
}

func destroy(owner ledger.Owner) operation {
	return func(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
		result, err := engine.Destroy(ctx, w.resource(owner, domain).Holder)
		if err == nil {
			result.Held = nil // Terraform drops the resource.
		}
		return state{Result: result, err: err}
	}
}

func validate(transient bool) operation {
	return func(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
		v := claims.Validation{Request: w.resource(newcomer, domain), Wait: true}
		v.New, v.Transient = true, transient
		v.Certificate, _ = certs.ParseARN(w.addCertificate("pending", "us-east-1", "new."+domain, "shop."+domain))
		validated, err := engine.Validate(ctx, v)
		return state{Result: validated.Result, err: err}
	}
}

func refreshValidation(ctx context.Context, w *world, engine *claims.Engine, domain string) state {
	v := claims.Validation{Request: w.resource(site, domain), Known: true}
	result, _, err := engine.RefreshValidation(ctx, v)
	return refreshed(v.Holder, result, err)
}

func resourceScenario(domain string, op operation, moreForRole ...dns.Name) scenario[state] {
	return scenario[state]{
		domains: []string{domain},
		run:     func(w *world) state { return op(w.within(operationLimit), w, w.engine(moreForRole...), domain) },
		checkSound: func(t *testing.T, sound outcome[state]) {
			require.NoError(t, sound.result.err)
			require.Empty(t, forgotten(sound))
		},
		check: checkState,
		// A claim that is no longer wanted waits for a certificate in use. If the check fails, only its record stays.
		mayLose: func(lost fact, played outcome[state]) bool { return lost.what == string(played.result.ID) },
	}
}

func TestResources(t *testing.T) {
	t.Parallel()
	fixture := writeFixture(t)
	for _, domain := range domains {
		for name, op := range operations {
			t.Run(name+","+domain, func(t *testing.T) { resourceScenario(domain, op).replay(t, fixture) })
		}
	}
}

// The domain is moving to the DNS account, whose role now serves it and says that the old zone does not exist.
// The registrar still names the old zone, which only the provider's own credentials reach.
func TestResourcesWithSeveralRoutes(t *testing.T) {
	t.Parallel()
	fixture := writeFixture(t)
	for name, op := range map[string]operation{"refresh": refresh, "move": move, "destroy": destroy(web)} {
		t.Run(name, func(t *testing.T) {
			s := resourceScenario(ownDomain, op, ownDomain)
			s.domains = []string{ownDomain, roleDomain}
			s.prepare = func(w *world) { w.addHostedZone(ownDomain, dnsAccount) }
			s.replay(t, fixture)
		})
	}
}

// The same move, once the registrar names the new zone.
func TestAProvedMove(t *testing.T) {
	s := resourceScenario(ownDomain, move, ownDomain)
	s.domains, s.switched = []string{ownDomain, roleDomain}, true
	var newZone dns.ZoneID
	s.prepare = func(w *world) {
		id := w.addHostedZone(ownDomain, dnsAccount)
		w.aws.Register(id)
		newZone = dns.ZoneID(id)
	}
	requireMoved := func(t *testing.T, played outcome[state]) {
		for _, gone := range played.before.without(played.after) {
			gone.zone = newZone
			require.True(t, played.after[gone], "%s left the old zone, and is not in the new one", gone)
		}
	}
	s.checkSound = func(t *testing.T, sound outcome[state]) {
		require.NoError(t, sound.result.err)
		require.True(t, slices.ContainsFunc(sound.before.without(sound.after), isNeeded), "nothing was released")
		requireMoved(t, sound)
	}
	s.check = func(t *testing.T, cause injection, sound, faulty outcome[state]) {
		checkState(t, cause, sound, faulty)
		requireMoved(t, faulty)
	}
	s.replay(t, writeFixture(t))
}

// If the plan passed, the same apply could delete the first policy, fail to add the second, and leave none.
func TestAPlanForASecondMailPolicy(t *testing.T) {
	t.Parallel()
	fixture := writeFixture(t)
	for _, domain := range domains {
		t.Run(domain, func(t *testing.T) {
			scenario[claims.Preview]{
				domains: []string{ownDomain, domain},
				run: func(w *world) claims.Preview {
					request := w.resource(newcomer, domain)
					request.New, request.Wanted = true, unplaced(value(domain, dns.TXT, "v=spf1 -all"))
					return w.engine().PreviewReconcile(w.within(operationLimit), request)
				},
				checkSound: func(t *testing.T, sound outcome[claims.Preview]) { require.Error(t, sound.result.Blocker) },
				check: func(t *testing.T, cause injection, _, faulty outcome[claims.Preview]) {
					assert.Equal(t, faulty.before, faulty.after)
					// The same apply may make the zone or the role. Until then, it cannot delete the first policy.
					failure := faulty.result.Failure
					if failure == nil || !putsZoneOutOfReach(cause) && !errors.Is(failure, dns.ErrCredentials) {
						assert.Error(t, faulty.result.Blocker, "the plan only warns: %v", failure)
					}
				},
				mayLose: func(fact, outcome[claims.Preview]) bool { return false },
			}.replay(t, fixture)
		})
	}
}

// forgotten lists the resource's claims that are in DNS and not in its state.
func forgotten(played outcome[state]) []fact {
	var all []fact
	for one := range played.after {
		listed := slices.ContainsFunc(played.result.Held, func(place claims.Place) bool {
			return place.Zone == one.zone && string(place.Sidecar()) == one.name
		})
		if one.kind == "claim" && one.what == string(played.result.ID) && !listed {
			all = append(all, one)
		}
	}
	return all
}

func has(title claims.Title, notices []claims.Notice) bool {
	return slices.ContainsFunc(notices, func(notice claims.Notice) bool { return notice.Title == title })
}

// putsZoneOutOfReach reports whether a fault is a DNS host's own word that a zone is gone or is denied to us.
func putsZoneOutOfReach(cause injection) bool {
	isHost := slices.Contains([]string{"route53", atCloudflare, atNameServer}, cause.call.service)
	return isHost && (cause.fault == notFound || cause.fault == denied)
}

func checkState(t *testing.T, cause injection, sound, faulty outcome[state]) {
	result := faulty.result
	shown := fmt.Sprintf("error: %v\nnotices: %#v", result.err, result.Notices)

	warnsOfZone := has(claims.ZoneNotFound, result.Notices) || has(claims.ClaimLeftBehind, result.Notices)
	if !putsZoneOutOfReach(cause) {
		assert.False(t, warnsOfZone || result.status == claims.ZoneMissing, "nothing proved the zone gone\n%s", shown)
	}
	if !putsZoneOutOfReach(cause) || !warnsOfZone {
		assert.Empty(t, forgotten(faulty), "these claims left the state, and are still in DNS\n%s", shown)
	}
	if result.err != nil {
		return
	}

	// It went through, so it must have made all that it was asked to make.
	for _, one := range sound.after.without(faulty.after) {
		assert.True(t, sound.before[one], "%s was not written\n%s", one, shown)
	}
	if result.status == claims.AtRest(false) && len(result.Notices) == 0 {
		assert.Equal(t, sound.result.status, result.status, "the plan is empty and silent only because of the fault")
	}
}
