package provider

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Source is the provider's address as a configuration gives it.
const Source = "terraform.local/local/shared"

// gcPercent trades memory for time. The framework makes much garbage, and little of the heap stays alive.
const gcPercent = 300

// Serve runs the plugin until Terraform stops it.
func Serve(version string) error {
	served := NewServer(version)
	// Terraform drops a plugin's log unless one of these is set, and making it is much of a plan's cost.
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") == "" {
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
			_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), "off"))
		}
		served = unloggedServer{Server: served}
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	return tf6server.Serve(Source, func() tfprotov6.ProviderServer { return served })
}

// ServeForDebugger prints the TF_REATTACH_PROVIDERS with which Terraform uses this process, and runs until it is
// interrupted.
func ServeForDebugger(version string) error {
	served := NewServer(version)
	return tf6server.Serve(Source, func() tfprotov6.ProviderServer { return served }, tf6server.WithManagedDebug())
}

// NewServer gives the provider as Terraform sees it.
func NewServer(version string) Server {
	return server{Server: providerserver.NewProtocol6(New(version))().(Server)}
}

// Server is all that the framework serves.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
}

type server struct{ Server }

// GetProviderSchema declares fqdns as the set that it is. The framework is told that it is a list, because it compares
// every pair of a set's elements in every call. Both types are encoded alike, in the protocol and in a state.
func (s server) GetProviderSchema(
	ctx context.Context, req *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.Server.GetProviderSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, schema := range resp.ResourceSchemas {
		for _, attribute := range schema.Block.Attributes {
			if attribute.Name == "fqdns" {
				attribute.Type = tftypes.Set{ElementType: tftypes.String}
			}
		}
	}
	return resp, nil
}
