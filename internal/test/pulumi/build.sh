#!/usr/bin/env bash
# Builds Pulumi's CLI, its YAML runtime and its bridge to Terraform providers
# from their Go modules, into the folder given. It takes 5 to 10 minutes.
set -euo pipefail

cli=3.246.0
bridge=3.133.0
yaml=1.36.0
# The bridge replaces this module in its own go.mod, which a dependent must repeat.
sdk_fork=github.com/pulumi/terraform-plugin-sdk/v2@v2.0.0-20260318212141-5525259d096b

mkdir -p "$1"
bin=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

module() { mkdir "$work/$1" && cd "$work/$1" && go mod init "$1" && shift && go mod edit "$@"; }
build() { go build -mod=mod -gcflags='all=-N -l' -ldflags "-s -w ${3:-}" -o "$bin/$1" "$2"; }

module bridge -require "github.com/pulumi/pulumi-terraform-bridge/v3@v$bridge" -require "github.com/pulumi/pulumi-yaml@v$yaml" \
  -replace "github.com/hashicorp/terraform-plugin-sdk/v2=$sdk_fork"
build pulumi-resource-terraform-provider github.com/pulumi/pulumi-terraform-bridge/v3/dynamic
build pulumi-language-yaml github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml

# The CLI needs an older tablewriter than the bridge selects, so it has its own module.
module cli -require "github.com/pulumi/pulumi/pkg/v3@v$cli" -require "github.com/pulumi/pulumi/sdk/v3@v$cli" \
  -require github.com/olekukonko/tablewriter@v0.0.5
build pulumi github.com/pulumi/pulumi/pkg/v3/cmd/pulumi "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v$cli"
