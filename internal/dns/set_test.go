package dns_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
)

func txt(name dns.Name, values ...string) dns.Set {
	return dns.Set{Name: name, Type: dns.TXT, TTL: 60, Values: values}
}

func TestReadsAreEqualInAnyOrder(t *testing.T) {
	cname := dns.Set{Name: "a", Type: dns.CNAME, Values: []string{"B.example."}}
	one, other := dns.Sets{}, dns.Sets{}
	one.Add(txt("a", `"x"`, `"y"`))
	one.Add(cname)
	other.Put(cname)
	other.Put(txt("a", `"y"`, `"x"`))
	assert.True(t, one.Equal(other))
	assert.Equal(t, []dns.Name{"b.example"}, one.Find("a", dns.CNAME).Targets())

	copied := one.Only("a", "absent")
	one.Put(txt("a"))
	assert.False(t, one.Equal(other))
	assert.True(t, copied.Equal(other), "a copy does not follow its original")
}

func TestNamesAreComparedByWholeLabels(t *testing.T) {
	assert.Equal(t, []dns.Name{"a.b.example.com", "b.example.com"}, dns.Name("a.b.example.com").Below("example.com"))
	assert.False(t, dns.Name("badexample.com").Within("example.com"))
	domain, err := dns.ParseDomain(" *.Example.com.\r\n")
	require.NoError(t, err)
	assert.EqualValues(t, "example.com", domain)
}

func TestBadNamesSayWhatIsWrong(t *testing.T) {
	for typed, cause := range map[string]string{
		"": "is empty", "a..com": "extra dot", "*.a.com": "wildcard", "@": "apex", "köln.de": "Punycode", "a b.com": "' '",
		strings.Repeat("a", 64) + ".com": "DNS allows 63", strings.Repeat("a.", 200): "DNS allows 253",
	} {
		_, err := dns.ParseName(typed)
		require.ErrorContains(t, err, cause)
	}
}

func TestAServerIsAHostAndAPort(t *testing.T) {
	address, err := dns.ParseServer("[::1]", "53")
	require.NoError(t, err)
	assert.Equal(t, "[::1]:53", address)
	_, err = dns.ParseServer("ns.example.com:53", "53")
	require.ErrorContains(t, err, "with no port")
	_, err = dns.ParseServer("ns.example.com", "0")
	require.ErrorContains(t, err, "from 1 to 65535")
}

func TestTheValueThatLetsAmazonIssue(t *testing.T) {
	set := []string{`0 issue "other.example"`, `0 issuewild "other.example"`}
	for _, domain := range []dns.Name{"example.com", "*.example.com"} {
		for _, values := range [][]string{set, set[:1:1]} {
			gained := dns.RightsUnder(append(values, dns.AmazonValue(values, domain))) &^ dns.RightsUnder(values)
			assert.True(t, gained.Cover(domain), "%s under %s", domain, values)
		}
	}
}
