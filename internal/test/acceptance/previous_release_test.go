//go:build interop

package acceptance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/tfrun"
)

const (
	// firstRelease wrote the sidecar format shared1 and state schema 1.
	firstRelease = "79d9451"
	// secondRelease added shared values, protections and the header field "left".
	secondRelease = "c8e720b"
	// thirdRelease added the header fields "leaving" and "regions", and resource identity.
	thirdRelease = "b1f2bc0"
)

// release is an earlier build of the provider.
type release struct{ *tfrun.Kit }

// Each release is built once, and shares its compiled dependencies with this one.
func TestInteropEarlierReleases(t *testing.T) {
	t.Parallel()
	for commit, tests := range map[string]map[string]func(*testing.T, release){
		firstRelease: {
			"shares a zone":              sharesAZone,
			"keeps an unknown account's": keepsARecordOfAnUnknownAccount,
		},
		thirdRelease: {
			"shares a zone": sharesAZone,
			"began a move":  beganAMove,
		},
		secondRelease: {
			"shares a zone":              sharesAZone,
			"keeps an unknown account's": keepsARecordOfAnUnknownAccount,
			"shares protections":         sharesProtections,
			"excuses no certificate":     excusesNoCertificate,
		},
	} {
		t.Run(commit, func(t *testing.T) {
			t.Parallel()
			if exec.CommandContext(t.Context(), "git", "cat-file", "-e", commit+"^{commit}").Run() != nil {
				t.Skipf("this clone does not have commit %s; run git fetch --unshallow to test against it", commit)
			}
			built, err := tfrun.BuildCommit(t.TempDir(), commit)
			require.NoError(t, err)
			for name, test := range tests {
				t.Run(name, func(t *testing.T) { test(t, release{built}) })
			}
		})
	}
}

func (r release) workspace(b bed, owner string, hcl ...string) workspace {
	w := b.open(owner).with(hcl...)
	w.Env["TF_CLI_CONFIG_FILE"] = r.Open(w.Dir, nil).Env["TF_CLI_CONFIG_FILE"]
	w.run("init")
	return w
}

func (r release) command(b bed, args ...string) {
	b.T.Helper()
	output, err := b.open("").Command(r.Provider, args...).CombinedOutput()
	require.NoError(b.T, err, string(output))
}

func (b bed) apexSidecar() string { return strings.Join(b.Sidecar(apex), "") }

func sharesAZone(t *testing.T, earlier release) {
	b := newBed(t, awssim.Options{})
	arns := []string{b.Request("example.com"), b.Request("example.com"), b.Request("example.com")}
	token := value("v", "example.com", "TXT", "google=abc")
	current := b.workspace("new", validation(arns[0]), token)
	old := earlier.workspace(b, "old", validation(arns[2]))

	current.apply()
	current.with(validation(arns[1]), token).apply()
	require.Contains(t, b.apexSidecar(), "leaving=")
	old.apply()
	old.requireEmptyPlan()
	current.requireEmptyPlan()
	b.RequireClaimed(apex, "new", "old")
	assert.Contains(t, b.apexSidecar(), "leaving=", "it keeps the field that it does not know")
	before := b.Text()
	earlier.command(b, "sweep", "--yes")
	assert.Equal(t, before, b.Text())

	current.destroy()
	old.requireEmptyPlan()
	current.apply()
	old.destroy()
	b.RequireClaimed(apex, "new")
	old.apply()

	// The old repository upgrades last, with the state that it has.
	before = b.Text()
	upgraded := b.workspace("old", validation(arns[2]))
	upgraded.write("terraform.tfstate", old.read("terraform.tfstate"))
	upgraded.requireEmptyPlan()
	assert.Equal(t, before, b.Text())
	current.destroy()
	assert.Zero(t, b.Removals(apex, "CNAME"))
	upgraded.destroy()
	b.RequireEmpty()
}

// An earlier release never wrote a header with no account for one of ACM's records.
func keepsARecordOfAnUnknownAccount(t *testing.T, earlier release) {
	b := newBed(t, awssim.Options{})
	foreign := awssim.CertificateSpec{Names: []string{"example.com"}, Account: "222222222222"}
	b.Serving(foreign)
	proof := foreign.Record("example.com")
	current := b.workspace("new", block("shared_validation_record", "a",
		fmt.Sprintf("name = %q", proof.Name), fmt.Sprintf("value = %q", proof.Value)))
	current.apply()
	require.NotContains(t, strings.Join(b.Sidecar(proof.Name), ""), "account=")

	// A command may say that it could not do the work, so its exit code is not the point.
	for _, args := range [][]string{{"release", "--owner", "new", "--yes"}, {"sweep", "--yes"}} {
		output, _ := b.open("").Command(earlier.Provider, args...).CombinedOutput()
		assert.Regexp(t, "another account|other accounts", string(output))
		b.RequireClaimed(proof.Name)
	}
}

func sharesProtections(t *testing.T, earlier release) {
	b := newBed(t, awssim.Options{})
	for _, domain := range []string{"example.com", "www.example.com"} {
		spec := awssim.CertificateSpec{Names: []string{domain}}
		b.Serving(spec)
		b.Put(spec.Record(domain).Name, "CNAME", spec.Record(domain).Value)
	}
	current := b.open("")
	earlier.command(b, "protect", "--yes", "--name", "example.com")
	current.command("protect", "--yes")
	comments := b.ProtectionComments(b.Zone)
	require.Len(t, comments, 2)
	require.NotEqual(t, comments[apex], comments[www], "ours names its account")

	earlier.command(b, "protect", "--yes")
	earlier.command(b, "sweep", "--yes")
	current.command("sweep", "--yes")
	assert.Equal(t, comments, b.ProtectionComments(b.Zone), "neither touches a protection that is needed")

	current.command("protect", "--lift", "--yes")
	assert.Empty(t, b.Protected(b.Zone))
}

// The field "left" has no date, so the certificate in it may be a standby by now.
func excusesNoCertificate(t *testing.T, earlier release) {
	b := newBed(t, awssim.Options{})
	blue := earlier.workspace(b, "blue", validation(b.Request("example.com")))
	green := b.workspace("green", validation(b.Request("example.com")))
	blue.apply()
	green.apply()
	blue.destroy()
	require.Contains(t, b.apexSidecar(), "left=")

	assert.Contains(t, green.destroy(), "Warning")
	b.RequireClaimed(apex)
	assert.Contains(t, b.apexSidecar(), "left=")
}

// beganAMove has an earlier release import one record, and edit another in the new zone only.
func beganAMove(t *testing.T, earlier release) {
	b := newBed(t, awssim.Options{})
	b.Put("_old.example.com", "CNAME", "example.net")
	w := earlier.workspace(b, "mail", spf("mx"))
	w.apply()
	next := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.com"}))
	w.Env["TF_VAR_zone_id"] = string(next.Zone)
	w.with(spf("a")).apply()
	imported := `resource "shared_validation_record" "old" {
  name  = "_old.example.com"
  value = "example.net"
}`
	w.with(spf("a"), imported).run("import", "shared_validation_record.old", string(b.Zone)+"/_old.example.com")

	upgraded := b.workspace("mail", spf("a"), imported)
	upgraded.Env["TF_VAR_zone_id"] = string(next.Zone)
	upgraded.write("terraform.tfstate", w.read("terraform.tfstate"))
	upgraded.apply()
	upgraded.run("plan", "-detailed-exitcode")
	b.RequireClaimed("_old.example.com", "mail")
	assert.Equal(t, []string{`"v=spf1 a -all"`}, b.Lookup("example.com", "TXT"))
}
