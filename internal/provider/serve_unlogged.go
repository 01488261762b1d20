package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// unloggedServer takes the loggers out of the calls that come once for each resource. Even when they are off, the
// framework copies their fields for every attribute, and it keeps each call's context until the process ends.
type unloggedServer struct{ Server }

// withoutLoggers makes a call with a context that ends with the given one, but has none of its values.
func withoutLoggers[Request, Response any](
	ctx context.Context, req Request, call func(context.Context, Request) (Response, error),
) (Response, error) {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	stop := context.AfterFunc(ctx, cancel)
	defer stop()
	return call(bare, req)
}

func (s unloggedServer) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return withoutLoggers(ctx, req, s.Server.ValidateResourceConfig)
}

func (s unloggedServer) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return withoutLoggers(ctx, req, s.Server.UpgradeResourceState)
}

func (s unloggedServer) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	return withoutLoggers(ctx, req, s.Server.ReadResource)
}

func (s unloggedServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return withoutLoggers(ctx, req, s.Server.PlanResourceChange)
}

func (s unloggedServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return withoutLoggers(ctx, req, s.Server.ApplyResourceChange)
}
