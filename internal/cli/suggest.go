package cli

import (
	"slices"
	"strings"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

// invocation is what the common flags asked for. The commands that a report suggests must connect the same way.
type invocation struct {
	connectFlags
	scope fleet.Scope
	// regions is empty unless a flag or a variable narrows them.
	regions []certs.Region
}

// suggest gives a whole command line.
func (i invocation) suggest(command string) string { return programName + " " + command + i.flags() }

// nextStep completes the command with which the advice for a missing record ends.
func (i invocation) nextStep(problem renewal.Problem) string {
	if problem.Kind != renewal.RecordMissing || problem.Zone == "" {
		return problem.NextStep
	}
	return problem.NextStep + i.flags()
}

// flags repeats the flags for credentials and hosts, each after a space.
func (i invocation) flags() (flags string) {
	add := func(flag, value string) {
		if value != "" {
			flags += " --" + flag + " " + text.ShellWord(value)
		}
	}
	add("profile", string(i.Profile))
	add("region", string(i.Region))
	add("organization", string(i.Organization))
	for _, id := range i.SkipAccount {
		add("skip-account", string(id))
	}
	for _, role := range i.Role {
		add("role", string(role))
	}
	for _, given := range i.DNSRole {
		add("dns-role", strings.TrimPrefix(commaList(given.Domains)+"="+string(given.Role.RoleARN), "="))
	}
	add("cloudflare", commaList(slices.Concat(i.Cloudflare...)))
	add("rfc2136", commaList(slices.Concat(i.RFC2136...)))
	add("certificate-regions", commaList(slices.Concat(i.CertificateRegions...)))
	add("resolver", string(i.Resolver))
	return flags
}

func commaList[T ~string](items []T) string { return strings.ReplaceAll(text.Join(items), " ", "") }
