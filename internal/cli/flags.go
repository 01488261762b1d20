package cli

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"terraform-provider-shared/internal/awsauth"
	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/ledger"
)

// flagParsers refuse an empty value, so that an unset shell variable never
// widens what a command covers or picks other credentials.
func flagParsers() []kong.Option {
	return []kong.Option{
		parsedBy(claims.ParseZoneSelector), parsedBy(claims.ParseRegion), parsedBy(awsauth.ParseRoleARN), parsedBy(parseDNSRole), parsedBy(parseProfile),
		parsedBy(ledger.ParseClaimID), parsedBy(ledger.ParseRecordName), parsedBy(parseOwnerGlob), parsedBy(parseDays),
	}
}

func parsedBy[T any](parse func(string) (T, error)) kong.Option {
	return kong.TypeMapper(reflect.TypeFor[T](), kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		var text string
		if err := ctx.Scan.PopValueInto("value", &text); err != nil {
			return err
		}
		value, err := parse(text)
		target.Set(reflect.ValueOf(value))
		return err
	}))
}

type profile string

func parseProfile(text string) (profile, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("the profile is empty; give its name, or leave the flag out")
	}
	return profile(text), nil
}

type dnsRole struct {
	domains []ledger.Name
	arn     awsauth.RoleARN
}

func parseDNSRole(text string) (role dnsRole, err error) {
	if domains, rest, limited := strings.Cut(text, "="); limited && !strings.Contains(domains, ":") {
		for domain := range strings.SplitSeq(domains, ",") {
			name, err := ledger.ParseDomain(domain)
			if err != nil {
				return role, err
			}
			role.domains = append(role.domains, name)
		}
		text = rest
	}
	role.arn, err = awsauth.ParseRoleARN(text)
	return role, err
}

// ownerGlob matches owners in any letter case. Its * also matches a slash.
type ownerGlob string

func foldOwner(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", "\x00") }

func parseOwnerGlob(text string) (ownerGlob, error) {
	owner, err := ledger.ParseOwner(text)
	if err != nil {
		return "", err
	}
	pattern := foldOwner(string(owner))
	if _, err := path.Match(pattern, ""); err != nil {
		return "", fmt.Errorf(`%q is not a glob; close each [, or write \[ for the character itself`, text)
	}
	return ownerGlob(pattern), nil
}

func (g ownerGlob) matches(owner ledger.Owner) bool {
	matched, _ := path.Match(string(g), foldOwner(string(owner)))
	return matched
}

// days is the unit of a claim's age: a sidecar holds no finer time.
type days int

func parseDays(text string) (days, error) {
	number, err := strconv.ParseUint(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "d"), 10, 16)
	if err != nil {
		return 0, fmt.Errorf("%+.40q is not a number of days; give one such as 30d", text)
	}
	return days(number), nil
}
