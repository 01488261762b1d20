// Command fleet moves three teams from aws_route53_record to shared records on
// the simulator, and checks after each step that no needed CNAME was deleted.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

type demo struct {
	kit  *tfrun.Kit
	sim  *awssim.Server
	zone awssim.ZoneID
	// err is the first failure, after which each step does nothing.
	err error
}

func main() {
	fmt.Println("Building the provider and starting the AWS simulator...")
	if err := tfrun.Using(run); err != nil {
		log.Fatal(err)
	}
}

func run(kit *tfrun.Kit, dir string) error {
	sim, err := awssim.Start(awssim.Options{RateLimits: true})
	if err != nil {
		return err
	}
	defer sim.Close()
	d := &demo{kit: kit, sim: sim, zone: sim.CreateZone(awssim.ZoneSpec{Name: "example.com"})}
	d.play(d.team(dir, "payments"), d.team(dir, "search"), d.team(dir, "legacy"))
	return d.err
}

func (d *demo) play(payments, search, legacy *tfrun.Workspace) {
	all := []*tfrun.Workspace{payments, search, legacy}
	d.heading("Three teams own the same two CNAMEs with aws_route53_record")
	d.terraform("apply", all...)
	d.markInUse(true)
	d.command(payments, 2, "coverage")

	d.heading("Route 53 is told to refuse deletes")
	d.command(payments, 0, "protect", "--yes")

	d.heading("One team destroys, on its old code, and the CNAMEs stay")
	d.sim.SetInUse(lo.LastOrEmpty(d.sim.Certificates()), false)
	d.terraform("destroy", legacy)
	d.expectSets(2)

	d.heading("Each team migrates, and the one that left comes back")
	for _, team := range all {
		d.command(team, 0, "migrate", "--yes", "--owner", filepath.Base(team.Dir))
	}
	d.terraform("init", all...)
	d.terraform("apply", all...)
	d.command(payments, 0, "coverage")

	d.heading("Every certificate holds a claim, so the last release may delete the records")
	d.command(payments, 0, "adopt", "--yes")

	d.heading("All destroy. The protections keep the records, and the nightly sweep collects them")
	d.markInUse(false)
	d.terraform("destroy", all...)
	d.expectSets(4)
	d.command(payments, 0, "sweep", "--yes")
	d.expectSets(0)
	d.heading("The zone is empty, and no CNAME was deleted before the sweep")
}

func (d *demo) team(dir, name string) *tfrun.Workspace {
	w := d.kit.Open(filepath.Join(dir, name), d.sim.Environment())
	w.Env["TF_VAR_zone_id"] = string(d.zone)
	d.err = errors.Join(d.err, os.CopyFS(w.Dir, os.DirFS("examples/migration/before")))
	d.terraform("init", w)
	return w
}

func (d *demo) heading(text string) {
	if d.err == nil {
		fmt.Printf("\n== %s\n", text)
	}
}

func (d *demo) markInUse(inUse bool) {
	for _, arn := range d.sim.Certificates() {
		d.sim.SetInUse(arn, inUse)
	}
}

var summary = regexp.MustCompile(`(?m)^\w+ complete!.*`)

func (d *demo) terraform(command string, teams ...*tfrun.Workspace) {
	for _, team := range teams {
		if d.err != nil {
			return
		}
		if command == "init" {
			_, d.err = team.Run(command)
			continue
		}
		var output string
		output, d.err = team.Run(command, "-auto-approve")
		fmt.Printf("   %s: %s\n", filepath.Base(team.Dir), summary.FindString(output))
	}
}

var (
	longHex  = regexp.MustCompile(`_([0-9a-f]{4})[0-9a-f]{28}`)
	diffLine = regexp.MustCompile(`(?s)^--- .*\n\n`)
)

func (d *demo) command(team *tfrun.Workspace, exitCode int, args ...string) {
	if d.err != nil {
		return
	}
	command := team.Command(d.kit.Provider, args...)
	output, _ := command.CombinedOutput()
	shown := longHex.ReplaceAllString(diffLine.ReplaceAllString(string(output), ""), "_$1~")
	fmt.Printf("   $ terraform-provider-shared %s\n   %s\n", strings.Join(args, " "),
		strings.ReplaceAll(strings.TrimSpace(shown), "\n", "\n   "))
	if got := command.ProcessState.ExitCode(); got != exitCode {
		d.err = fmt.Errorf("%s exited with %d, not %d", args[0], got, exitCode)
	}
}

// expectSets also requires that, until the zone is empty, no CNAME was ever removed.
func (d *demo) expectSets(want int) {
	sets, removals := d.sim.Records(d.zone), 0
	for _, domain := range []string{"example.com", "www.example.com"} {
		removals += d.sim.Removals(awssim.CertificateSpec{}.Record(domain).Name, "CNAME")
	}
	if d.err == nil && (len(sets) != want || want > 0 && removals > 0) {
		d.err = fmt.Errorf("the zone has %d record sets, not %d, after %d deletes of a CNAME", len(sets), want, removals)
	}
}
