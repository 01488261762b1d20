package truedns

import (
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"
)

const criticalFlag = 128

var amazonIssuers = []string{"amazon.com", "amazontrust.com", "awstrust.com", "amazonaws.com"}

// AmazonMayIssue applies RFC 8659 to one of a certificate's names. A lookup that fails forbids it.
func (view View) AmazonMayIssue(name string) bool {
	base, wildcard := strings.CutPrefix(dns.CanonicalName(name), "*.")
	for at := base; at != ""; at = parentOf(at) {
		switch answer, _ := view.follow(at, "CAA"); {
		case answer.Rcode == dns.RcodeServerFailure:
			return false
		case len(answer.Values) > 0:
			return allowsAmazon(answer.Values, wildcard)
		}
	}
	return true
}

func allowsAmazon(set []string, wildcard bool) bool {
	issuers := map[string][]string{}
	for _, value := range set {
		parts := strings.SplitN(strings.ToLower(value), " ", 3)
		flags, _ := strconv.Atoi(parts[0])
		if flags >= criticalFlag && !slices.Contains([]string{"issue", "issuewild", "iodef"}, parts[1]) {
			return false
		}
		issuer, _, _ := strings.Cut(strings.Trim(parts[2], `"`), ";")
		issuers[parts[1]] = append(issuers[parts[1]], strings.TrimSpace(issuer))
	}
	deciding := issuers["issue"]
	if wildcard && issuers["issuewild"] != nil {
		deciding = issuers["issuewild"]
	}
	return deciding == nil || slices.ContainsFunc(deciding, func(issuer string) bool {
		return slices.Contains(amazonIssuers, issuer)
	})
}
