package provider

import (
	"cmp"
	"os"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Source is the provider's address as a configuration gives it.
const Source = "terraform.local/local/shared"

const gcPercent = 55

// Serve runs the plugin until Terraform stops it.
func Serve(version string) error {
	// Terraform drops a plugin's log unless one of these is set, and making it is much of a plan's cost.
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") == "" {
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
			_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), "off"))
		}
	}
	// The framework keeps every call's context until it stops, so the heap grows with the resources. This bounds the slack on top.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	return tf6server.Serve(Source, providerserver.NewProtocol6(New(version)))
}
