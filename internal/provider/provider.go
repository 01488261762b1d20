// Package provider is the Terraform face of the product. resource.go has the operations of a resource, in the order
// in which Terraform calls them. The folders hold the rest: schemas describes the attributes, state converts them to
// and from the engine's types, input parses typed text, settings is the provider block, and messages has the wording.
package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/provider/messages"
	"terraform-provider-shared/internal/provider/settings"
	"terraform-provider-shared/internal/provider/state"
)

// New makes an unconfigured provider. [NewServer] is what Terraform talks to.
func New(version string) provider.Provider { return sharedProvider{version: version} }

type sharedProvider struct{ version string }

var _ provider.ProviderWithListResources = sharedProvider{}

func (p sharedProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "shared", p.version
}

func (sharedProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = settings.Schema()
}

func (sharedProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	configured := client{pulumi: req.TerraformVersion == pulumiBridge, refreshed: new(atomic.Bool)}
	// To leave out an unknown setting would be to run with other credentials, so the client then stays offline.
	if req.Config.Raw.IsFullyKnown() {
		var block settings.Model
		resp.Diagnostics.Append(req.Config.Get(ctx, &block)...)
		if resp.Diagnostics.HasError() {
			return
		}
		var err error
		if configured.engine, configured.owner, err = block.Connect(ctx); err != nil {
			resp.Diagnostics.AddError("Cannot configure the provider",
				messages.Paragraphs(messages.Sentence(err), messages.CredentialsAdvice(err)))
			return
		}
	} else if req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
	}
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = configured, configured, configured
}

func (sharedProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return newRecordResource() },
		func() resource.Resource { return &claimResource{kind: state.ManyRecords} },
		func() resource.Resource { return &claimResource{kind: state.Certificate} },
	}
}

func (sharedProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return new(recordDataSource) }}
}

func (sharedProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return newRecordResource() }}
}

// client is what a configured provider hands to its resources.
type client struct {
	// engine is nil while some setting is unknown, so that no call can be made.
	engine *claims.Engine
	owner  ledger.Owner
	pulumi bool
	// refreshed is set by the first refresh. See onlySpellingChanged.
	refreshed *atomic.Bool
}

func (c *client) offline() bool { return c.engine == nil }

func (c *client) requireOnline() (diags diag.Diagnostics) {
	if c.offline() {
		diags.AddError("Provider settings not known yet",
			"This needs a call, but some of the provider's settings are not known until apply. "+
				"Apply what they depend on first, or give a data source a depends_on for it.")
	}
	return diags
}

// checkAgainstSettings applies the rules that need the provider block.
func (c *client) checkAgainstSettings(planned *state.Resource) (diags diag.Diagnostics) {
	if c.offline() {
		return nil
	}
	if planned.Owner.IsNull() && c.owner == "" {
		diags.AddAttributeError(path.Root("owner"), "Missing owner",
			`A claim needs an owner, so that people can tell who holds a record. `+
				`Set owner = "team/environment" on the provider or on this resource, `+
				"or set "+settings.OwnerVariable+". The owner is public in DNS.")
	}
	choice := planned.Zones()
	for _, id := range append(slices.Collect(maps.Values(choice.ByDomain)), choice.Default) {
		if id != "" && !c.engine.Zones.Takes(id) {
			diags.AddAttributeError(path.Root("zone_id"), "Invalid hosted zone id", fmt.Sprintf(
				"%q is not a hosted zone id at any configured DNS host. "+
					"Leave it out to have the zone found, or give %s.", id, dns.ZoneIDForms))
		}
	}
	return diags
}
