// Package doctor proves, on the user's own account, that a zone is fit for shared records: that it is in
// reach and served, and that its host keeps the contract on which sharing rests.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/wait"
	"terraform-provider-shared/internal/zones"
)

const (
	// checkLimit ends one check on a host that does not answer.
	checkLimit = 30 * time.Second
	// lateWrites is how long the cleanup waits after a failure, for a write that is slow to land or to show.
	lateWrites = 5 * time.Second

	unsafeRemedy = "Do not share records on this host until this passes: a claim or a record could be lost. " +
		"Look for a proxy, an emulator or a secondary server in between, or for a cap on the values of a set."
	deniedRemedy = "Let these credentials create and delete ACM's CNAMEs and their TXT sidecars in this zone."
)

// Request says what to examine.
type Request struct {
	// Connect makes an engine that shares no cache and no connection with an earlier one.
	Connect func(context.Context) (*claims.Engine, error)
	Zone    zones.Selector
	// Write allows the checks that write. Without it nothing is changed.
	Write bool
}

// Status is how a check ended.
type Status string

// The statuses. A check that was needed and could not be made has failed.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Check names a check, for programs and for people.
type Check struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Result is the outcome of one check.
type Result struct {
	Check
	Status Status `json:"status"`
	// Detail is what was seen, or what went wrong.
	Detail string `json:"detail"`
	// Remedy is the next step. It is empty where that depends on the kind of Err.
	Remedy string `json:"remedy"`
	Err    error  `json:"-"`
}

// Report is every check in order, and what they covered.
type Report struct {
	Results             []Result
	Accounts            []string
	Zones, Certificates int
	// AwaitsWrite means that the checks which write were left out only for want of [Request.Write].
	AwaitsWrite bool
}

// examination is one run.
type examination struct {
	Report
	engine *claims.Engine
	zone   zones.Listed
}

// Run fails only if the settings are unusable. If the context ends, it still cleans up before it returns.
func Run(ctx context.Context, request Request) (Report, error) {
	engine, err := request.Connect(ctx)
	if err != nil {
		return Report{}, err
	}
	e := &examination{Report: Report{Accounts: []string{}}, engine: engine}
	e.run(ctx, Check{ID: "credentials", Title: "The AWS credentials work"}, e.checkCredentials)
	e.run(ctx, Check{ID: "regions", Title: "ACM answers in each region"}, e.checkRegions)
	switch inReach := e.checkZone(ctx, request.Zone); {
	case !inReach:
		e.skip(WriteChecks, "the zone is not in reach")
	case !request.Write:
		e.AwaitsWrite = true
		e.skip(WriteChecks, "it writes to the zone")
	default:
		var clients [Clients]dns.Zone
		for i := range clients {
			if engine, err = request.Connect(ctx); err == nil {
				clients[i], err = engine.Zones.Reach(ctx, e.zone.ID, e.zone.Info.Name)
			}
			if err != nil {
				return Report{}, err
			}
		}
		e.checkWrites(ctx, NewProbe(clients, NewName(e.zone.Info.Name)))
	}
	return e.Report, nil
}

// run makes one check, within a time limit. Unless the check sets a status, it has failed if it gives an error.
func (e *examination) run(ctx context.Context, check Check, perform func(context.Context) Result) Result {
	e.engine.Log(ctx, check.Title)
	limited, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	limited, retried := wait.Track(limited)
	result := perform(limited)
	result.Check, result.Err = check, retried.Explain(result.Err)
	switch {
	case result.Err == nil:
		result.Status = cmp.Or(result.Status, Passed)
	case ctx.Err() != nil:
		result = Result{Check: check, Status: Skipped, Detail: wait.Plain(ctx.Err())}
	default:
		result.Status, result.Detail = cmp.Or(result.Status, Failed), wait.Plain(result.Err)
	}
	e.Results = append(e.Results, result)
	return result
}

func (e *examination) skip(checks []WriteCheck, why string) {
	for _, check := range checks {
		e.Results = append(e.Results, Result{Check: check.Check, Status: Skipped, Detail: why})
	}
}

// checkWrites heeds an interrupt only between checks, since a write that is cut off could land after the cleanup.
func (e *examination) checkWrites(ctx context.Context, probe *Probe) {
	uninterrupted := context.WithoutCancel(ctx)
	var pause time.Duration
	for i, check := range WriteChecks {
		if ctx.Err() != nil {
			e.skip(WriteChecks[i:], wait.Plain(ctx.Err()))
			break
		}
		result := e.run(uninterrupted, check.Check, func(ctx context.Context) Result {
			return withRemedy(probe.Run(ctx, check))
		})
		if result.Err != nil {
			pause = lateWrites
		}
		if result.Err != nil && !errors.Is(result.Err, ErrUnsafe) {
			e.skip(WriteChecks[i+1:], "an earlier check could not be made")
			break
		}
	}
	time.Sleep(pause)
	e.run(uninterrupted, Check{ID: "cleanup", Title: "Nothing is left behind"}, func(ctx context.Context) Result {
		names := fmt.Sprintf("%s or %s", probe.key.Name, probe.key.Sidecar())
		if err := probe.Clear(ctx); err != nil {
			return Result{Err: err, Remedy: "Delete whatever is at " + names + ". Nothing needs it."}
		}
		return Result{Detail: fmt.Sprintf("at %s or its sidecar", probe.key.Name)}
	})
}

func withRemedy(err error) Result {
	switch {
	case errors.Is(err, ErrUnsafe):
		return Result{Err: err, Remedy: unsafeRemedy}
	case errors.Is(err, dns.ErrDenied):
		return Result{Err: err, Remedy: deniedRemedy}
	}
	return Result{Err: err}
}
