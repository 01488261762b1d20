//go:build interop

package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

// firstRelease wrote the sidecar format shared1 and state schema 1.
const firstRelease = "79d9451"

func TestInteropTheFirstReleaseSharesAZoneWithThisOne(t *testing.T) {
	b := newBed(t, awssim.Options{})
	oldKit, err := tfrun.BuildCommit(t.TempDir(), firstRelease)
	require.NoError(t, err)
	arns := []string{b.Request("example.com"), b.Request("example.com"), b.Request("example.com")}
	current := b.workspace("new", validation(arns[0]), value("v", "example.com", "TXT", "google=abc"))
	old := b.open("old").with(validation(arns[2]))
	old.Env["TF_CLI_CONFIG_FILE"] = oldKit.Open(old.Dir, nil).Env["TF_CLI_CONFIG_FILE"]
	old.run("init")

	current.apply()
	current.with(validation(arns[1]), value("v", "example.com", "TXT", "google=abc")).apply()
	require.Contains(t, strings.Join(b.Sidecar(apex), ""), "left=")
	old.apply()
	old.requireEmptyPlan()
	current.requireEmptyPlan()
	b.RequireClaimed(apex, "new", "old")
	assert.Contains(t, strings.Join(b.Sidecar(apex), ""), "left=", "it keeps the field that it does not know")
	before := b.Text()
	swept, err := old.Command(oldKit.Provider, "sweep", "--yes").CombinedOutput()
	require.NoError(t, err, string(swept))
	assert.Equal(t, before, b.Text())

	current.destroy()
	old.requireEmptyPlan()
	current.apply()
	old.destroy()
	b.RequireClaimed(apex, "new")
	old.apply()

	// The old repository upgrades last, with the state that it has.
	upgraded := b.workspace("old", validation(arns[2]))
	upgraded.write("terraform.tfstate", old.read("terraform.tfstate"))
	upgraded.requireEmptyPlan()
	current.destroy()
	assert.Zero(t, b.Removals(apex, "CNAME"))
	upgraded.destroy()
	b.RequireEmpty()
}
