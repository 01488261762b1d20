package dns_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"terraform-provider-shared/internal/dns"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	m.Run()
}

func TestAnyTextSurvivesEscapingAndCutting(t *testing.T) {
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune(`"\ 017a;é()`+"\n\x00")), 1, 400, -1)
	anyBytes := rapid.Map(rapid.SliceOfN(rapid.Byte(), 1, 900), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		record := dns.Record{Type: dns.TXT, Value: rapid.OneOf(awkward, anyBytes).Draw(t, "text")}
		require.Regexp(t, `^[ -~]+$`, record.Stored()+record.Typed())
		parts, ok := dns.Unquote(record.Stored())
		require.True(t, ok)
		for _, part := range parts {
			require.LessOrEqual(t, len(part), dns.MaxStringLength)
		}
		require.Equal(t, []string{record.Value}, dns.Set{Type: dns.TXT, Values: []string{record.Stored()}}.Canonical())
		for _, typed := range []string{record.Stored(), record.Typed()} {
			again, err := dns.ParseValue(dns.TXT, typed)
			require.NoError(t, err)
			require.Equal(t, record.Value, again)
			stored, err := dns.ParseStored(dns.TXT, typed)
			require.NoError(t, err)
			require.Equal(t, record.Value, stored)
		}
	})
}

func TestSpellingsOfOneValue(t *testing.T) {
	for _, test := range []struct {
		kind  dns.Type
		want  string
		typed []string
	}{
		{dns.TXT, "k=rsa; p=ABC", []string{
			"k=rsa; p=ABC\r\n", `"k=rsa; p=ABC"`, `"k=rsa; " "p=ABC"`, "\"k=rsa; \"\r\n\"p=ABC\"", `k=rsa; p=A""BC`,
			`k=rsa; p=A" "BC`,
		}},
		{dns.TXT, `{"a":""} \n é`, []string{`{"a":""} \n é`, `"{\"a\":\"\"} \\n \303\251"`}},
		{dns.TXT, "v=DKIM1; p=A;B", []string{
			`( "v=DKIM1; " "p=A;B" )`, `("v=DKIM1; p=A;B")`, `v=DKIM1\; p=A\;B`, `"v=DKIM1\; p=A\073B"`,
			"( \"v=DKIM1; \" ; the version\r\n\t\"p=A;B\" )  ; ----- DKIM key \"default\" for example.com\r\n",
		}},
		{dns.TXT, "(beta) a TXT record", []string{"(beta) a TXT record"}},
		{dns.TXT, `( "a" ) \; \059`, []string{`"( \"a\" ) \\; \\059"`}},
		{dns.TXT, "one\ntwo", []string{"one\r\ntwo\r\n", "\ufeffone\ntwo", `"one\012two"`}},
		{dns.TXT, "one\r\ntwo", []string{`"one\015\012two"`}},
		{dns.CNAME, "a.example.net", []string{"\ufeffA.example.net.\r\n"}},
		{dns.CAA, `0 issue "amazon.com"`, []string{
			"\ufeff0 issue amazon.com\r\n", ` 0  ISSUE "Amazon.com."`, `000 issue amazon.com`,
		}},
		{dns.CAA, `128 issuewild "a.example; Key=V"`, []string{`128 issuewild "A.example ; Key=V"`}},
		{dns.CAA, `0 issue ";"`, []string{`0 issue ;`}},
	} {
		for _, typed := range test.typed {
			value, err := dns.ParseValue(test.kind, typed)
			require.NoError(t, err)
			assert.Equal(t, test.want, value, typed)
		}
	}
}

func TestBadValuesSayWhatIsWrong(t *testing.T) {
	for kind, tests := range map[dns.Type]map[string]string{
		dns.TXT: {
			" ": "is empty", `""`: "is empty", `"open`: "starts with a quote",
			`( "a" "b )`: "not a list of quoted", `(v=spf1 -all)`: "not a list of quoted",
			`v=DMARC1\059 p=none`: "write the character itself", `"v=DMARC1\059 p=none"`: "not octal",
			`default._domainkey IN TXT ( "v=DKIM1; " "p=A" ) ; key`: `only its text, "v=DKIM1; p=A"`,
			`example.com. 300 IN TXT "v=spf1 -all"`:                 `only its text, "v=spf1 -all"`,
			`@ IN 1h TXT token`:                                     `only its text, "token"`,
			`TXT "token"`:                                           `only its text, "token"`,
			`_dmarc TXT v=DMARC1\; p=none`:                          `only its text, "v=DMARC1; p=none"`,
			`\"v=spf1 -all\"`:                                       "mail policy with a quote",
			`v=spf1\ -all`:                                          "mail policy with",
			`'v=spf1 -all'`:                                         "mail policy with",
			`v=DMARC1\\; p=none`:                                    "mail policy with",
			`v=DKIM1; p=A" )`:                                       "mail policy with",
			`“v=spf1 -all”`:                                         "mail policy with",
			`@ IN SPF "v=spf1 -all"`:                                "mail policy with",
			strings.Repeat("é", 600):                                "limit is 4000", strings.Repeat("a", 1e7): "limit is 4000",
		},
		dns.CAA: {"amazon.com": "not a CAA value", `256 issue "a.com"`: "0 to 255", `0 issue "https://a.com"`: "issuer",
			`0 iodef "a"b"`: "not a CAA value"},
	} {
		for typed, cause := range tests {
			_, err := dns.ParseValue(kind, typed)
			require.ErrorContains(t, err, cause)
		}
	}
}

func TestAValueInAStateIsNeverReadAsAZoneFile(t *testing.T) {
	for _, value := range []string{`( "v=DKIM1; " "p=A" )`, `v=DMARC1\; p=none`, `@ IN TXT "a"`, `a\059`} {
		stored, err := dns.ParseStored(dns.TXT, value)
		require.NoError(t, err)
		assert.Equal(t, value, stored)
	}
}

func TestMailPolicies(t *testing.T) {
	for value, policy := range map[string]dns.MailPolicy{
		"v=spf1": "SPF", "V=SPF1 -all": "SPF", "v=spf10": "", "v=DMARC1; p=none": "DMARC", "v = DMARC1 ;p=none": "DMARC",
		"v=DKIM1; p=": "DKIM", "k=rsa; p=": "", "v=STSv1; id=1": "MTA-STS",
	} {
		assert.Equal(t, policy, dns.Record{Type: dns.TXT, Value: value}.Policy(), value)
	}
	assert.EqualValues(t, "DKIM", dns.Record{Name: "s._domainkey.a.com", Type: dns.TXT, Value: "k=rsa; p=A"}.Policy())
}

func TestCAAByRFC8659(t *testing.T) {
	for set, want := range map[string][2]bool{
		`0 iodef "mailto:a@example.com"`:                      {true, true},
		`0 issue "other.example"`:                             {false, false},
		`0 issue "other.example"|0 Issue "AWStrust.com; a=b"`: {true, true},
		`0 issue "amazon.com"|0 issuewild ";"`:                {true, false},
		`0 issuewild "amazon.com"|0 issue ";"`:                {false, true},
		`0 issuewild "other.example"`:                         {true, false},
		`0 issue "amazon.com"|128 future "x"`:                 {false, false},
		`0 issue "amazon.com"|0 future "x"`:                   {true, true},
	} {
		values := strings.Split(set, "|")
		rights := dns.RightsUnder(values)
		assert.Equal(t, want, [2]bool{rights.Cover("example.com"), rights.Cover("*.example.com")}, set)
	}
}

func TestSpellingsOfZoneIDs(t *testing.T) {
	for typed, want := range map[string]dns.ZoneID{
		"\t/hostedzone/z123\n": "Z123", "Example.org.": "example.org", "Cloudflare:AB12": "cloudflare:ab12",
	} {
		id, err := dns.ParseZoneID(typed)
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}
	for _, typed := range []string{"", "Z 1", "arn:aws:route53:::hostedzone/Z1", strings.Repeat("Z", 33)} {
		_, err := dns.ParseZoneID(typed)
		require.ErrorContains(t, err, "not a hosted zone id")
	}
}
