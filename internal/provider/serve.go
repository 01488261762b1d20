package provider

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

const (
	address = "terraform.local/local/shared"
	// unloggedGCPercent suits a heap that is nearly all the framework's garbage.
	unloggedGCPercent = 400
)

// Serve runs the plugin until Terraform stops it.
func Serve(version string) error {
	server := providerserver.NewProtocol6(New(version))()
	// Terraform drops a plugin's log unless one of these is set, and making it is much of a plan's cost.
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") == "" {
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
			_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), "off"))
		}
		debug.SetGCPercent(unloggedGCPercent)
		server = unlogged{server}
	}
	return tf6server.Serve(address, func() tfprotov6.ProviderServer { return server })
}

// unlogged takes the loggers out of the calls that come once per instance. The
// framework keeps every call's context until it stops, and they add about 12 KB to each.
type unlogged struct{ tfprotov6.ProviderServer }

func withoutLoggers[Request, Response any](ctx context.Context, call func(context.Context, Request) (Response, error), request Request) (Response, error) {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	stop := context.AfterFunc(ctx, cancel)
	defer stop()
	return call(bare, request)
}

func (s unlogged) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return withoutLoggers(ctx, s.ProviderServer.ValidateResourceConfig, req)
}

func (s unlogged) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return withoutLoggers(ctx, s.ProviderServer.UpgradeResourceState, req)
}

func (s unlogged) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return withoutLoggers(ctx, s.ProviderServer.ReadResource, req)
}

func (s unlogged) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return withoutLoggers(ctx, s.ProviderServer.PlanResourceChange, req)
}

func (s unlogged) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return withoutLoggers(ctx, s.ProviderServer.ApplyResourceChange, req)
}
