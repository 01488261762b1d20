package setup

import (
	"fmt"
	"os"

	"terraform-provider-shared/internal/dns"
)

// The variables that both the provider and the commands read.
const (
	RegionsVariable  = "SHARED_CERTIFICATE_REGIONS"
	ResolverVariable = "SHARED_RESOLVER"
)

// FromEnvironment gives a setting, or if that is not set what a variable says.
func FromEnvironment[T any](variable string, set bool, setting T, parse func(string) (T, error)) (T, error) {
	text := dns.Trim(os.Getenv(variable))
	if set || text == "" {
		return setting, nil
	}
	parsed, err := parse(text)
	if err != nil {
		return parsed, fmt.Errorf("in %s, %w", variable, err)
	}
	return parsed, nil
}
