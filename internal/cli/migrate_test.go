package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/cli"
)

func TestMigrateWritesOnlyWhenTold(t *testing.T) {
	dir, sample := t.TempDir(), os.DirFS("../../examples/migration/before")
	for _, folder := range []string{"web", ".terraform/modules/web", "linked"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, folder), sample))
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return string(text)
	}
	original := read("web/validation.tf")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "web/validation.tf"), []byte("#\tred \x1b[31m\n"+original), 0o600))
	require.NoError(t, os.Rename(filepath.Join(dir, "linked/validation.tf"), filepath.Join(dir, "target.txt")))
	require.NoError(t, os.Symlink("../target.txt", filepath.Join(dir, "linked/validation.tf")))
	run := func(want cli.ExitCode, args ...string) string {
		var output strings.Builder
		code := cli.Program{Source: "example/shared", Stdout: &output, Stderr: &output}.Run(t.Context(), append([]string{"migrate"}, args...))
		require.Equal(t, want, code, output.String())
		return output.String()
	}

	preview := run(cli.Findings, dir)
	assert.Contains(t, preview, " #\tred \\x1b[31m\n-resource \"aws_route53_record\" \"web\" {\n+resource \"shared_validation_record\"")
	assert.Contains(t, preview, "linked/validation.tf:1: The file was left as it is")
	assert.NotContains(t, read("web/validation.tf"), "shared")

	assert.Contains(t, run(cli.Findings, dir, "--yes", "--owner", " web "), "Files written: 2.")
	assert.Contains(t, read("web/main.tf"), `owner = "web"`)
	assert.Equal(t, original, read(".terraform/modules/web/validation.tf"))
	assert.Equal(t, original, read("linked/validation.tf"))
	assert.Equal(t, "Nothing to migrate.\n", run(cli.Clean, filepath.Join(dir, "web")))
	assert.Contains(t, run(cli.Failed, filepath.Join(dir, "absent")), "is not a directory")
	assert.Contains(t, run(cli.Failed, t.TempDir()), "no Terraform files")
}
