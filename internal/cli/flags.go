package cli

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/fleet"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/setup"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

// flagParsers refuse an empty value, so that an unset shell variable never
// widens what a command covers or picks other credentials.
func flagParsers() []kong.Option {
	return []kong.Option{
		parsedBy(zones.ParseSelector), parsedBy(certs.ParseRegion), parsedBy(parseRegions),
		parsedBy(parseRole), parsedBy(parseDNSRole), parsedBy(parseDomains),
		parsedBy(publicdns.ParseAddress), parsedBy(ledger.ParseClaimID), parsedBy(parseOwnerPattern),
		parsedBy(parseDays), parsedBy(parseKinds), parsedBy(parseSubject), parsedBy(ledger.ParseOwner),
		parsedBy(parseModuleSource),
		parsedBy(matching[roleName](`^([\w+=,.@-]+/)*[\w+=,.@-]+$`,
			"a role's name, such as shared-certificates, and not its ARN")),
		parsedBy(matching[accountID](`^\d{12}$`, "one account's id of 12 digits")),
		parsedBy(matching[profile](`.`, "a profile's name, or leave the flag out")),
	}
}

func parsedBy[T any](parse func(string) (T, error)) kong.Option {
	decode := func(ctx *kong.DecodeContext, target reflect.Value) error {
		var typed string
		if err := ctx.Scan.PopValueInto("a", &typed); err != nil {
			return err
		}
		value, err := parse(typed)
		target.Set(reflect.ValueOf(value))
		return err
	}
	return kong.TypeMapper(reflect.TypeFor[T](), kong.MapperFunc(decode))
}

type (
	profile   string
	roleName  string
	accountID string
)

func matching[T ~string](pattern, wanted string) func(string) (T, error) {
	return func(typed string) (T, error) {
		if typed = text.Trim(typed); !regexp.MustCompile(pattern).MatchString(typed) {
			return "", fmt.Errorf("%+.80q is empty or has the wrong form; give %s", typed, wanted)
		}
		return T(typed), nil
	}
}

// parseName takes a CNAME's sidecar for its record. A value's sidecar stands for that one value.
func parseName(typed string) (dns.Name, error) {
	name, err := dns.ParseDomain(typed)
	if key, isSidecar := ledger.KeyOfSidecar(name); isSidecar && key.Type == dns.CNAME {
		return key.Name, err
	}
	return name, err
}

// The flags that take several things with commas between them.
type (
	regions []certs.Region
	domains []dns.Name
	kinds   []fleet.FindingKind
)

func parseRegions(typed string) (regions, error) { return certs.ParseRegions(typed) }
func parseDomains(typed string) (domains, error) { return text.ParseEach(typed, dns.ParseDomain) }

func parseKinds(typed string) (kinds, error) {
	return text.ParseEach(typed, func(part string) (fleet.FindingKind, error) {
		kind := fleet.FindingKind(strings.ToLower(text.Trim(part)))
		if !slices.Contains(fleet.FindingKinds, kind) {
			return "", fmt.Errorf("%+.80q is not a kind of finding; give one of %s",
				part, text.Join(fleet.FindingKinds))
		}
		return kind, nil
	})
}

// parseRole refuses a list, which would pass for one role, since a role's name may hold commas.
func parseRole(typed string) (auth.RoleARN, error) {
	if strings.Count(typed, "arn:") > 1 {
		return "", errors.New("it takes one role; repeat the flag for each")
	}
	return auth.ParseRoleARN(typed)
}

func parseDNSRole(typed string) (setup.DNSRole, error) {
	var served domains
	if names, rest, limited := strings.Cut(typed, "="); limited && !strings.Contains(names, ":") {
		parsed, err := parseDomains(names)
		if err != nil {
			return setup.DNSRole{}, err
		}
		served, typed = parsed, rest
	}
	arn, err := parseRole(typed)
	return setup.DNSRole{Domains: served, Role: setup.RoleOf(arn)}, err
}
