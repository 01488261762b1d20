package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
)

func fqdnsAttribute() schema.Attribute {
	return schema.SetAttribute{
		Computed: true, ElementType: types.StringType, MarkdownDescription: "The records' names in lower case, with no final dot.",
	}
}

func fqdns(records []dns.Record) types.Set {
	return types.SetValueMust(types.StringType, lo.UniqMap(records, func(r dns.Record, _ int) attr.Value { return stringValue(r.Name) }))
}
