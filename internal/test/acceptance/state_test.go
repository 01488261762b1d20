package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
)

// Each folder holds a configuration, and the state and zone that a release made
// of it. Add folders, but never change one.
func TestStoredStatesOpenWhole(t *testing.T) {
	folders, err := filepath.Glob("testdata/state-v*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			b := newBed(t, awssim.Options{})
			arn := b.Request("example.com", "*.example.com")
			w := b.open("").set("certificate_arn", arn)
			require.NoError(t, os.CopyFS(w.Dir, os.DirFS(folder)))
			w.write("terraform.tfstate", strings.NewReplacer("ZONE_ID", string(b.Zone), "CERTIFICATE_ARN", arn).Replace(w.read("state.json")))
			var sets []struct {
				Name, Type string
				Values     []string
			}
			require.NoError(t, json.Unmarshal([]byte(w.read("zone.json")), &sets))
			for _, set := range sets {
				b.Put(set.Name, set.Type, set.Values...)
			}

			w.run("init")
			w.requireEmptyPlan()
			assert.Contains(t, w.destroy(), "3 destroyed")
			b.RequireEmpty()
		})
	}
}
