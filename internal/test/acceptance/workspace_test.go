package acceptance

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
	"terraform-provider-shared/internal/test/tfrun"
)

// accessKey is the one in the simulator's environment.
const accessKey = "simulator"

var (
	kit             *tfrun.Kit
	apex, apexValue = simtest.Proof("example.com")
	www, _          = simtest.Proof("www.example.com")
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "shared-acceptance")
	if err == nil {
		kit, err = tfrun.Build(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	_ = os.Setenv("CHECKPOINT_DISABLE", "1")
	_ = os.Setenv("TF_CLI_CONFIG_FILE", os.DevNull)
	m.Run()
}

type bed struct{ *simtest.Bed }

func newBed(t *testing.T, options awssim.Options) bed {
	t.Parallel()
	return bed{simtest.New(t, options)}
}

// workspace is one configuration with its own state. What its methods return
// of Terraform's output has its lines unwrapped.
type workspace struct {
	*tfrun.Workspace
	t *testing.T
}

func (b bed) open(owner string) workspace {
	w := workspace{kit.Open(b.T.TempDir(), b.Environment()), b.T}
	w.Env["HTTPS_PROXY"], w.Env["NO_PROXY"], w.Env["no_proxy"] = b.URL, "", "" // A call meant for AWS ends here too.
	w.Env["SHARED_OWNER"], w.Env["TF_VAR_zone_id"] = owner, string(b.Zone)
	return w
}

func (b bed) workspace(owner string, hcl ...string) workspace {
	b.T.Helper()
	w := b.open(owner).with(hcl...)
	w.run("init")
	return w
}

func (w workspace) with(hcl ...string) workspace {
	require.NoError(w.t, w.Write(tfrun.RequiredProviders+"variable \"zone_id\" {}\n"+strings.Join(hcl, "\n")))
	return w
}

func (w workspace) read(file string) string {
	text, err := os.ReadFile(filepath.Join(w.Dir, file))
	require.NoError(w.t, err)
	return string(text)
}

func (w workspace) write(file, text string) {
	require.NoError(w.t, os.WriteFile(filepath.Join(w.Dir, file), []byte(text), 0o600))
}

func unwrap(output string) string { return strings.Join(strings.Fields(output), " ") }

func (w workspace) run(args ...string) string {
	w.t.Helper()
	output, err := w.Run(args...)
	require.NoError(w.t, err)
	return unwrap(output)
}

// command runs the provider's own binary.
func (w workspace) command(args ...string) string {
	w.t.Helper()
	output, err := w.Command(kit.Provider, args...).CombinedOutput()
	require.NoError(w.t, err, string(output))
	return string(output)
}

func (w workspace) apply(args ...string) string {
	w.t.Helper()
	return w.run(append([]string{"apply", "-auto-approve"}, args...)...)
}

func (w workspace) destroy(args ...string) string {
	w.t.Helper()
	return w.run(append([]string{"destroy", "-auto-approve"}, args...)...)
}

func (w workspace) requireEmptyPlan() {
	w.t.Helper()
	require.NotContains(w.t, w.run("plan", "-detailed-exitcode"), "Warning")
}

// fails runs a command, with approval where it needs one, and requires these parts in its error.
func (w workspace) fails(command string, parts ...string) {
	w.t.Helper()
	args := strings.Fields(command)
	if args[0] == "apply" || args[0] == "destroy" {
		args = append(args, "-auto-approve")
	}
	output, err := w.Run(args...)
	require.Error(w.t, err, output)
	require.NotRegexp(w.t, `bug in the provider|context deadline|context canceled|https response error|%!`, output)
	for _, part := range parts {
		require.Contains(w.t, unwrap(output), part)
	}
}

// plan gives the change that is planned for one resource.
func (w workspace) plan(address string) *tfjson.Change {
	w.t.Helper()
	w.run("plan", "-out=planned")
	shown, err := w.Run("show", "-json", "planned")
	require.NoError(w.t, err)
	var plan tfjson.Plan
	require.NoError(w.t, json.Unmarshal([]byte(shown), &plan))
	for _, change := range plan.ResourceChanges {
		if change.Address == address {
			return change.Change
		}
	}
	require.FailNow(w.t, "nothing is planned for "+address)
	return nil
}

func block(kind, label string, arguments ...string) string {
	return fmt.Sprintf("resource %q %q {\n  %s\n}\n", kind, label, strings.Join(arguments, "\n  "))
}

func providerBlock(settings ...string) string {
	return "provider \"shared\" {\n  " + strings.Join(settings, "\n  ") + "\n}\n"
}

// apexRecord is ACM's record for example.com, under the label a.
func apexRecord(more ...string) string {
	return block("shared_validation_record", "a",
		append(more, "zone_id = var.zone_id", fmt.Sprintf("name = %q", apex), fmt.Sprintf("value = %q", apexValue))...)
}

func validation(arn string, more ...string) string {
	return block("shared_certificate_validation", "a", append(more, fmt.Sprintf("certificate_arn = %q", arn))...)
}

const createBeforeDestroy = "lifecycle { create_before_destroy = true }"

// recordSet is ACM's records for some domains, in one resource.
func recordSet(domains []string, more ...string) string {
	elements := lo.Map(domains, func(domain string, _ int) string {
		name, value := simtest.Proof(domain)
		return fmt.Sprintf("{ name = %q, value = %q }", name, value)
	})
	return block("shared_validation_records", "a", append(more, "records = ["+strings.Join(elements, ", ")+"]")...)
}
