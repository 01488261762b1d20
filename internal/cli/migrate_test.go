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
	mode := func(name string) os.FileMode {
		info, err := os.Lstat(filepath.Join(dir, name))
		require.NoError(t, err)
		return info.Mode()
	}
	original := read("web/validation.tf")
	web := filepath.Join(dir, "web/validation.tf")
	require.NoError(t, os.WriteFile(web, []byte("#\tred \x1b[31m\n"+original), 0o600))
	require.NoError(t, os.Chmod(web, 0o440))
	require.NoError(t, os.Rename(filepath.Join(dir, "linked/validation.tf"), filepath.Join(dir, "target.txt")))
	require.NoError(t, os.Symlink("../target.txt", filepath.Join(dir, "linked/validation.tf")))
	run := func(want cli.ExitCode, args ...string) string {
		var output strings.Builder
		program := cli.Program{Source: "example/shared", Stdout: &output, Stderr: &output}
		code := program.Run(t.Context(), append([]string{"migrate"}, args...))
		require.Equal(t, want, code, output.String())
		return output.String()
	}

	preview := run(cli.Findings, dir)
	assert.Contains(t, preview, " #\tred \\x1b[31m\n-resource \"aws_route53_record\" \"web\" {\n+resource \"shared_")
	assert.Contains(t, preview, "Sites found: 2. Rewritten: 2. Left: 0.")
	assert.NotContains(t, read("web/validation.tf"), "shared")

	assert.Contains(t, run(cli.Clean, dir, "--yes", "--owner", " {path} "), "Files written: 4.")
	assert.Contains(t, read("web/main.tf"), `owner = "web"`)
	assert.Equal(t, original, read(".terraform/modules/web/validation.tf"))
	assert.Contains(t, read("target.txt"), "shared_validation_record")
	assert.Equal(t, os.ModeSymlink, mode("linked/validation.tf").Type())
	assert.Equal(t, os.FileMode(0o440), mode("web/validation.tf"))

	assert.Contains(t, run(cli.Failed, dir, "--write-module"), "needs a local folder")
	assert.Contains(t, run(cli.Failed, dir, "--module-source", "modules/acm"), "give ./modules/acm")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "call.tf"), []byte(`module "a" { source = "./modules/acm" }`),
		0o600))
	assert.Contains(t, run(cli.Clean, dir, "--module-source", "./modules/acm", "--write-module", "--yes", "--json"),
		`"left": []`)
	assert.Contains(t, read("modules/acm/main.tf"), `"example/shared"`)
	assert.Equal(t, "Nothing to migrate.\n", run(cli.Clean, filepath.Join(dir, "web")))
	assert.Contains(t, run(cli.Failed, filepath.Join(dir, "absent")), "is not a directory")
	assert.Contains(t, run(cli.Failed, t.TempDir()), "no Terraform files")
}
