package acceptance

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-shared/internal/test/awssim"
)

func TestTwoConfigurationsShareARecord(t *testing.T) {
	for _, secondOwner := range []string{"payments", "search"} {
		t.Run(secondOwner, func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			b.Idle("example.com")
			b.Put("example.com", "TXT", `"v=spf1 -all"`)
			before := b.Text()
			first, second := b.workspace("payments", apexRecord()), b.workspace(secondOwner, apexRecord())
			first.apply()
			assert.NotContains(t, second.apply(), "Warning")
			b.RequireClaimed(apex, "payments", secondOwner)
			first.requireEmptyPlan()
			second.requireEmptyPlan()
			assert.NotContains(t, first.read("terraform.tfstate"), "search")

			first.destroy()
			b.RequireClaimed(apex, secondOwner)
			second.requireEmptyPlan()
			assert.NotContains(t, second.destroy(), "Warning")
			assert.Equal(t, before, b.Text())
			assert.Equal(t, 1, b.Removals(apex, "CNAME"))
		})
	}
}

func TestTheRecordSurvivesDroppingTheWildcard(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", apexRecord(`for_each = toset(["example.com", "*.example.com"])`))
	w.apply()
	b.RequireClaimed(apex, "web", "web")
	w.with(apexRecord(`for_each = toset(["example.com"])`)).apply()
	b.RequireClaimed(apex, "web")
	assert.Zero(t, b.Removals(apex, "CNAME"))
}

func TestTheRecordSurvivesReplacement(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", apexRecord(createBeforeDestroy))
	w.apply()
	assert.Contains(t, w.apply("-replace="+recordA), "1 added, 0 changed, 1 destroyed")
	b.RequireClaimed(apex, "web")
	assert.Zero(t, b.Removals(apex, "CNAME"))
	w.requireEmptyPlan()
}

func TestEightProcessesAtOnce(t *testing.T) {
	for name, quirks := range map[string]awssim.Quirks{"usual": {}, "quirks": awssim.AllQuirks()} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, awssim.Options{Latency: 20 * time.Millisecond, Quirks: quirks})
			b.Idle("example.com")
			var workspaces []workspace
			var owners []string
			for i := range 8 {
				owners = append(owners, fmt.Sprint("team", i))
				workspaces = append(workspaces, b.workspace(owners[i], apexRecord()))
			}
			together := func(command string) {
				// No write lands until all eight have decided on the same read.
				var allRead sync.WaitGroup
				var runs errgroup.Group
				allRead.Add(len(workspaces))
				var arrived sync.Map
				arrive := func(key string) {
					if _, again := arrived.LoadOrStore(key, true); !again {
						allRead.Done()
					}
				}
				b.Before("route53:ChangeResourceRecordSets", func(call awssim.Call) {
					arrive(call.Principal)
					allRead.Wait()
				})
				for i, w := range workspaces {
					w.Env["AWS_ACCESS_KEY_ID"] = owners[i]
					runs.Go(func() error {
						defer arrive(owners[i]) // One that fails must not hold up the rest.
						_, err := w.Run(command, "-auto-approve")
						return err
					})
				}
				require.NoError(t, runs.Wait())
			}
			together("apply")
			b.RequireClaimed(apex, owners...)
			together("destroy")
			b.RequireEmpty()
			assert.Equal(t, 1, b.Removals(apex, "CNAME"))
		})
	}
}

func TestPlanRefreshAndImportWriteNothing(t *testing.T) {
	b := newBed(t, awssim.Options{})
	holder, importer := b.workspace("one", apexRecord()), b.workspace("two", apexRecord())
	holder.apply()
	importer.run("import", recordA, fmt.Sprintf("%s_%s_CNAME", b.Zone, apex))
	assert.Contains(t, importer.run("plan"), `"unclaimed" -> "claimed"`)
	b.Remove(apex, "CNAME")
	assert.Contains(t, holder.run("plan"), `"record_missing" -> "claimed"`)
	holder.apply("-refresh-only")
	require.Equal(t, 1, b.Writes())

	importer.apply()
	b.RequireClaimed(apex, "one", "two")
	importer.destroy()
	b.RequireClaimed(apex, "one")
}

func TestDestroyWorksWithNoRepairFirst(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", apexRecord())
	w.apply()
	b.Remove(apex, "CNAME")
	w.destroy()
	b.RequireEmpty()

	w.apply()
	b.Remove("_claims."+apex, "TXT")
	assert.Contains(t, w.destroy(), "no longer in its sidecar")
	b.RequireClaimed(apex)
}

func TestDeletePreexistingNeverAppliesInARepair(t *testing.T) {
	b := newBed(t, awssim.Options{})
	adopter, other := b.workspace("one", apexRecord("delete_preexisting = true")), b.workspace("two", apexRecord())
	adopter.apply()
	other.apply()
	b.Remove("_claims."+apex, "TXT")
	adopter.apply()
	assert.Contains(t, adopter.destroy(), "Record kept")
	b.RequireClaimed(apex)
}

func TestAValueThatOthersClaimCannotBeChanged(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Idle("example.com")
	changing, other := b.workspace("one", apexRecord()), b.workspace("two", apexRecord())
	changing.apply()
	other.apply()
	before := b.Text()
	changing.with(block("shared_validation_record", "a", "zone_id = var.zone_id", fmt.Sprintf("name = %q", apex),
		`value = "new.example.net"`))
	changing.fails("apply", "Cannot change the record's value", "another resource claims it (two)")
	assert.Equal(t, before, b.Text())

	other.destroy()
	changing.apply()
	assert.Equal(t, []string{"new.example.net."}, b.Set(apex, "CNAME").Values())
}

func TestAMoveKeepsBothCopiesUntilTheRegistrarIsSwitched(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.Serving(serving("example.com"))
	w := b.workspace("web", apexRecord())
	w.apply()
	twin := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
	b.Register(b.Zone)
	w.Env["TF_VAR_zone_id"] = string(twin.Zone)
	assert.Contains(t, w.apply(), "is kept up there until DNS is seen to use zone")
	b.RequireClaimed(apex, "web")
	plan := w.run("plan", "-detailed-exitcode")
	assert.Equal(t, 1, strings.Count(plan, "Warning"))
	assert.Regexp(t,
		`Record stays in its old zone too.*release --claim-id \w+ --zone `+string(b.Zone)+"$", plan)

	b.Register(twin.Zone)
	assert.Regexp(t, "Update will move a record.*for up to two days", w.apply())
	twin.RequireClaimed(apex, "web")
	b.RequireEmpty()
	w.requireEmptyPlan()
}

func TestTwoInstancesOfOneNameChangeTheirValue(t *testing.T) {
	b := newBed(t, awssim.Options{})
	pointingTo := func(value string) string {
		return block("shared_validation_record", "a", "count = 2", `name = "_a.example.com"`,
			fmt.Sprintf("value = %q", value))
	}
	w := b.workspace("web", pointingTo("one.example.net"))
	w.apply()
	w.with(pointingTo("two.example.net")).fails("apply -parallelism=1", `release --name _a.example.com --owner web --yes`)
	w.command("release", "--name", "_a.example.com", "--owner", "web", "--yes")
	w.apply()
	assert.Equal(t, []string{"two.example.net."}, b.Set("_a.example.com", "CNAME").Values())
	b.RequireClaimed("_a.example.com", "web", "web")
}

func TestACopiedStateLeavesItsOriginalAlone(t *testing.T) {
	b := newBed(t, awssim.Options{})
	prod := b.workspace("prod", validation(b.Request("example.com")))
	stage := b.workspace("stage", validation(b.Request("www.example.com")))
	prod.apply()
	stage.write("terraform.tfstate", prod.read("terraform.tfstate"))
	output := stage.apply()
	assert.Contains(t, output, "release --claim-id")
	assert.NotContains(t, output, "will be deleted")
	b.RequireClaimed(www, "stage")
	stage.destroy()
	b.RequireClaimed(apex, "prod")
	prod.requireEmptyPlan()
}
