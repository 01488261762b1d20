// Command terraform-provider-shared is a plugin when Terraform starts it, and a
// command-line tool when a person does.
package main

import (
	"context"
	"log"
	"os"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	// Terraform and OpenTofu set this variable for every plugin that they start.
	if len(os.Args) > 1 || os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		os.Exit(int(cli.Run(context.Background(), version, os.Args[1:], os.Stdout, os.Stderr)))
	}
	if err := provider.Serve(version); err != nil {
		log.Fatal(err)
	}
}
