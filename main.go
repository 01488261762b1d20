// Command terraform-provider-shared is a plugin when Terraform starts it, and a
// command-line tool when a person does.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"terraform-provider-shared/internal/cli"
	"terraform-provider-shared/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	// Terraform and OpenTofu set this variable for every plugin that they start.
	if len(os.Args) > 1 || os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		code := cli.Program{Version: version, Source: provider.Source, Stdout: os.Stdout, Stderr: os.Stderr}.Run(ctx, os.Args[1:])
		stop()
		os.Exit(int(code))
	}
	if err := provider.Serve(version); err != nil {
		log.Fatal(err)
	}
}
