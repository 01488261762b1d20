//go:build interop

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

const outlives = "Record will outlive its last claim"

// applied is a configuration as it is before its migration.
func (b bed) applied(dir, owner string) workspace {
	w := b.example("migration/" + dir)
	w.Env["SHARED_OWNER"] = owner
	w.apply()
	return w
}

func (b bed) follow(w workspace, recipe string) {
	w.write("validation.tf", b.exampleFile("migration/recipes/"+recipe+".tf"))
	w.run("init")
}

func (b bed) requireNoGap() {
	b.T.Helper()
	require.Zero(b.T, b.Removals(apex, "CNAME")+b.Removals(www, "CNAME"))
}

func TestInteropRecipesLeaveNoGap(t *testing.T) {
	for recipe, claimsOnApex := range map[string][]string{"remove": {"web"}, "move": {"web", "web"}, "import": {"web", "web"}} {
		t.Run(recipe, func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			w := b.applied("records", "web")
			b.follow(w, recipe)
			assert.Contains(t, w.apply(), outlives)
			b.RequireClaimed(apex, claimsOnApex...)
			b.RequireClaimed(www, "web")
			assert.NotContains(t, w.run("plan", "-detailed-exitcode"), outlives)

			w.destroy()
			assert.Empty(t, b.Sidecar(apex))
			b.requireNoGap()
		})
	}
}

func TestInteropMovedWithCount(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.workspace("web", block("aws_route53_record", "a", "count = 2", "zone_id = var.zone_id", `name = "_Relative${count.index}"`,
		`type = "CNAME"`, "ttl = 60", `records = ["example.net"]`))
	w.apply()
	w.with("moved {\n from = aws_route53_record.a\n to = shared_validation_record.a\n}",
		block("shared_validation_record", "a", "count = 2", `name = "_relative${count.index}.example.com"`, `value = "example.net"`, "delete_preexisting = true"))
	assert.NotContains(t, w.apply(), outlives)
	for i := range 2 {
		name := fmt.Sprintf("_relative%d.example.com", i)
		b.RequireClaimed(name, "web")
		assert.Zero(t, b.Removals(name, "CNAME"))
	}
	w.requireEmptyPlan()
	w.destroy()
	b.RequireEmpty()
}

func TestInteropAFleetMovesOneAtATimeAndLosesAState(t *testing.T) {
	b := newBed(t, awssim.Options{})
	first, second := b.applied("records", "first"), b.applied("records", "second")
	b.follow(first, "remove")
	first.apply()
	second.requireEmptyPlan()

	b.follow(second, "remove")
	second.apply()
	b.follow(first, "adopt")
	first.apply()
	b.RequireClaimed(apex, "first", "second")

	// From here on, the second configuration's state is lost.
	assert.Contains(t, first.command("list"), "second")
	first.command("release", "--owner", "second", "--yes")
	b.RequireClaimed(apex, "first")
	b.requireNoGap()
	first.destroy()
	b.RequireEmpty()
}

func TestInteropAnUnmovedDestroyIsRepairedByTheNextApply(t *testing.T) {
	b := newBed(t, awssim.Options{})
	unmoved, moved := b.applied("records", "unmoved"), b.workspace("moved", apexRecord())
	moved.apply()
	unmoved.destroy()
	assert.Contains(t, moved.apply(), "record_missing")
	b.RequireClaimed(apex, "moved")
}

func TestInteropModuleRecipesSurviveARotation(t *testing.T) {
	for _, recipe := range []string{"keep-module", "drop-module"} {
		t.Run(recipe, func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			w := b.applied("module", "web")
			if recipe == "keep-module" {
				w.run("state", "rm", "module.acm.aws_route53_record.validation")
			}
			b.follow(w, recipe)
			w.apply()
			b.RequireClaimed(www, "web")
			assert.Len(t, b.Calls("acm:RequestCertificate"), 1, "the certificate stays")

			w.set("other_names", `["www.example.com", "new.example.com"]`).apply()
			added, _ := simtest.Proof("new.example.com")
			b.RequireClaimed(added, "web")
			w.requireEmptyPlan()
			b.requireNoGap()
		})
	}
}

func TestInteropTheModulesTrapsAreReal(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.applied("module", "web")
	recipe := b.exampleFile("migration/recipes/keep-module.tf")

	w.write("validation.tf", recipe)
	assert.Contains(t, w.run("plan"), "module.acm.aws_route53_record.validation[0] will be destroyed")

	w.write("validation.tf", recipe+"removed {\n from = module.acm.aws_route53_record.validation\n lifecycle { destroy = false }\n}")
	w.fails("plan", "still")

	w.write("validation.tf", strings.Replace(recipe, "wait_for_validation    = false", `validation_timeout = "5s"`, 1))
	w.run("state", "rm", "module.acm.aws_route53_record.validation")
	w.apply()
	w.set("other_names", `["new.example.com"]`).fails("apply", "to be issued", "timeout")
	b.requireNoGap()
}
