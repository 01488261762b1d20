package dns

import (
	"regexp"
	"strings"
)

// MailPolicy is a kind of TXT value of which a name may have only one: with two, receivers use neither.
type MailPolicy string

// policiesByVersion has the first tag of each policy whose tags end with semicolons.
var policiesByVersion = map[string]MailPolicy{
	"v=dmarc1": "DMARC", "v=dkim1": "DKIM", "v=stsv1": "MTA-STS", "v=tlsrptv1": "TLSRPT", "v=bimi1": "BIMI",
}

// dkimKey finds the one tag that a DKIM value must have. Its version is optional.
var dkimKey = regexp.MustCompile(`(^|;)\s*p\s*=`)

// Policy is empty unless the record states a mail policy.
func (r Record) Policy() MailPolicy {
	if r.Type != TXT {
		return ""
	}
	value := strings.ToLower(r.Value)
	if strings.HasPrefix(value+" ", "v=spf1 ") {
		return "SPF"
	}
	if strings.Contains(string(r.Name), "._domainkey.") && dkimKey.MatchString(value) {
		return "DKIM"
	}
	version, _, _ := strings.Cut(value, ";")
	return policiesByVersion[strings.Join(strings.Fields(version), "")]
}
