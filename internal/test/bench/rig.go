package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

// refill lets Route 53's burst allowance recover, so that no step pays for the last.
const refill = 5 * time.Second

// latency is one round trip to a simulator.
const latency = 100 * time.Millisecond

// rig is one contender's own simulator.
type rig struct {
	*awssim.Server
	bench *bench
	zone  awssim.ZoneID
	// host is where the records go.
	host host
}

type host struct {
	zone               string
	environment        map[string]string
	requests, contents func() int
}

// cost is what one step took. The zero cost was not measured.
type cost struct {
	time                           time.Duration
	requests, throttled, megabytes int
	// pages counts the reads of a zone at Route 53.
	pages int
	// processor is the time of Terraform and its plugins. Only [rig.run] measures it.
	processor time.Duration
}

// lifecycle is the cost of apply, plan and destroy.
type lifecycle [3]cost

var steps = [...][]string{{"apply", "-auto-approve"}, {"plan", "-detailed-exitcode"}, {"destroy", "-auto-approve"}}

func (b *bench) newRig() (*rig, error) {
	sim, err := awssim.Start(awssim.Options{Latency: latency, ResolverLatency: 30 * time.Millisecond, RateLimits: true,
		Propagation: 20 * time.Second})
	if err != nil {
		return nil, err
	}
	// Unrelated certificates give the check before a delete something to read.
	for i := range 60 {
		spec := awssim.CertificateSpec{
			Names: []string{fmt.Sprintf("app%d.example.org", i)}, Region: []string{"us-east-1", "us-west-2", "eu-west-1"}[i%3],
		}
		arn := sim.RequestCertificate(spec)
		sim.SetStatus(arn, awssim.Issued, "")
		sim.SetInUse(arn, true)
	}
	zone := sim.CreateZone(awssim.ZoneSpec{Name: "example.com"})
	return &rig{Server: sim, bench: b, zone: zone, host: host{
		zone:     string(zone),
		requests: func() int { return len(sim.Calls("route53:*")) },
		contents: func() int { return len(sim.Records(zone)) },
	}}, nil
}

// onRig is for a case that needs only one.
func onRig(run func(*bench, *rig) error) func(*bench) error {
	return func(b *bench) error {
		r, err := b.newRig()
		if err != nil {
			return err
		}
		defer r.Close()
		return run(b, r)
	}
}

func (r *rig) workspace(hcl string) (*tfrun.Workspace, error) {
	dir, err := os.MkdirTemp(r.bench.dir, "workspace")
	if err != nil {
		return nil, err
	}
	w := r.bench.kit.Open(dir, lo.Assign(r.Environment(), r.host.environment))
	w.Env["SHARED_OWNER"], w.Env["TF_VAR_zone_id"] = "bench", r.host.zone
	if err := w.Write("variable \"zone_id\" {}\n" + hcl); err != nil {
		return nil, err
	}
	_, err = w.Run("init")
	return w, err
}

func (r *rig) measure(step func() error) (cost, error) {
	time.Sleep(refill)
	requests, throttled, pages := r.host.requests(), r.Throttles(), r.pages()
	peak, start := watchMemory(r.bench.kit.Provider), time.Now()
	err := step()
	return cost{
		time:      time.Since(start),
		requests:  r.host.requests() - requests,
		throttled: r.Throttles() - throttled,
		pages:     r.pages() - pages,
		megabytes: peak(),
	}, err
}

func (r *rig) pages() int { return len(r.Calls("route53:ListResourceRecordSets")) }

// run measures one command of Terraform's.
func (r *rig) run(w *tfrun.Workspace, args []string) (cost, error) {
	command := w.Command(r.bench.kit.Terraform, args...)
	var output []byte
	spent, err := r.measure(func() (err error) {
		output, err = command.CombinedOutput()
		return err
	})
	if err != nil {
		return spent, fmt.Errorf("terraform %v: %w\n%s", args, err, output)
	}
	spent.processor = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return spent, nil
}

// planAfterApply measures the plan of a configuration that is applied.
func (r *rig) planAfterApply(hcl string) (cost, error) {
	w, err := r.workspace(hcl)
	if err != nil {
		return cost{}, err
	}
	if _, err := w.Run(steps[0]...); err != nil {
		return cost{}, err
	}
	return r.run(w, steps[1])
}

// apply measures the first apply of a new configuration.
func (r *rig) apply(hcl string) (cost, error) {
	w, err := r.workspace(hcl)
	if err != nil {
		return cost{}, err
	}
	return r.run(w, steps[0])
}

func (r *rig) checkClaims(want int) error {
	if got := strings.Count(fmt.Sprint(r.Records(r.zone)), "claim="); got != want {
		return fmt.Errorf("the zone holds %d claims, not %d", got, want)
	}
	return nil
}

// lifecycle measures the three steps, and checks that the zone gains this many
// record sets and then loses them.
func (r *rig) lifecycle(hcl string, sets int) (costs lifecycle, err error) {
	w, err := r.workspace(hcl)
	if err != nil {
		return costs, err
	}
	return r.lifecycleIn(w, sets)
}

func (r *rig) lifecycleIn(w *tfrun.Workspace, sets int) (costs lifecycle, err error) {
	before := r.host.contents()
	for i, added := range []int{sets, sets, 0} {
		costs[i], err = r.run(w, steps[i])
		if err != nil {
			return costs, err
		}
		if got := r.host.contents() - before; got != added {
			return costs, fmt.Errorf("after %s the zone has %d more record sets, not %d", steps[i][0], got, added)
		}
	}
	return costs, nil
}

// lifecycle runs on a rig of its own.
func (b *bench) lifecycle(hcl string, sets int) (lifecycle, error) {
	r, err := b.newRig()
	if err != nil {
		return lifecycle{}, err
	}
	defer r.Close()
	return r.lifecycle(hcl, sets)
}
