package acceptance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
)

const exampleZoneID = "Z0123456789ABCDEFGHIJ"

// needsTerraform skips a test on OpenTofu, and on a Terraform before this version.
func (b bed) needsTerraform(least string) {
	words := strings.Fields(b.open("").run("version"))
	running := version.Must(version.NewVersion(words[1]))
	if words[0] != "Terraform" || running.LessThan(version.Must(version.NewVersion(least))) {
		b.T.Skipf("this needs Terraform %s, and runs on %s %s", least, words[0], running)
	}
}

// identity gives that of the first resource in the state.
func (w workspace) identity() map[string]any {
	w.t.Helper()
	shown, err := w.Run("show", "-json")
	require.NoError(w.t, err)
	var state tfjson.State
	require.NoError(w.t, json.Unmarshal([]byte(shown), &state))
	return state.Values.RootModule.Resources[0].IdentityValues
}

func TestAnIdentityIsImportedAndFollowsItsRecord(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.needsTerraform("1.12")
	b.Put("_amazonses.example.com", "TXT", `"token-from-ses="`, `"other"`)
	example := b.exampleFile("resources/shared_validation_record/import-by-identity.tf")
	example = strings.Replace(example, exampleZoneID, string(b.Zone), 1)
	w := b.workspace("web", strings.Replace(example, `"TXT"`, `"MX"`, 1))
	w.fails("plan", `"MX" is not supported`)

	assert.Contains(t, w.with(example).apply(), "1 imported")
	assert.Equal(t, map[string]any{
		"zone_id": string(b.Zone), "name": "_amazonses.example.com", "type": "TXT", "value": "token-from-ses=",
	}, w.identity())

	w.with(value("ses", "_B.example.com.", "CNAME", "example.net")).apply()
	assert.Equal(t, map[string]any{
		"zone_id": string(b.Zone), "name": "_b.example.com", "type": nil, "value": nil,
	}, w.identity())
}

func TestAQueryGivesAConfigurationThatAppliesAndPlansEmpty(t *testing.T) {
	b := newBed(t, awssim.Options{})
	b.needsTerraform("1.14")
	const awkward = `a "b" \; $${c} é`
	b.workspace("first",
		value("cname", "dkim.example.com", "CNAME", "example.net"),
		value("txt", "example.com", "TXT", awkward),
		value("caa", "example.com", "CAA", `0 issue "amazon.com"`, "create_caa_set = true"),
		value("json", "_site.example.com", "TXT", `{"v": 2, "site": "a1"}`),
		value("lost", "lost.example.com", "CNAME", "example.net"),
	).apply()
	b.Remove("lost.example.com", "CNAME")
	b.Put(apex, "CNAME", apexValue+".")
	b.Put("www.example.com", "CNAME", "example.net.")
	b.Put("_dmarc.example.com", "TXT", `"v=DMARC1; p=none"`)
	b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org"})).Put("_a.example.org", "CNAME", apexValue+".")
	values := b.Set("example.com", "TXT").Values()

	w := b.workspace("second")
	query := b.exampleFile("list-resources/shared_validation_record/list-resource.tfquery.hcl")
	w.write("all.tfquery.hcl", query)
	w.fails("query", "Cannot list the records", exampleZoneID)
	w.write("all.tfquery.hcl", `list "shared_validation_record" "all" { provider = shared }`)
	assert.Contains(t, w.run("query"), "_a.example.org")

	w.write("all.tfquery.hcl", strings.Replace(query, exampleZoneID, string(b.Zone), 1))
	w.run("query", "-generate-config-out=records.tf")
	assert.Contains(t, w.apply(), "5 imported, 0 added, 5 changed, 0 destroyed", w.read("records.tf"))
	w.requireEmptyPlan()
	b.RequireClaimed(apex, "second")
	b.RequireClaimed("dkim.example.com", "first", "second")
	assert.Equal(t, values, b.Set("example.com", "TXT").Values())
	assert.Equal(t, 5, strings.Count(fmt.Sprint(b.Records(b.Zone)), "owner=second"))
}
