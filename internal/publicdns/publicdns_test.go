package publicdns_test

import (
	"context"
	"testing"
	"testing/synctest"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
)

func TestParseAddress(t *testing.T) {
	for typed, want := range map[string]publicdns.Address{
		"\ufeffOFF\r\n": publicdns.Off, "127.0.0.1": "127.0.0.1:53", "::1": "[::1]:53", "Localhost:5353": "localhost:5353",
		"": "", "a b": "", "localhost:0": "",
	} {
		got, err := publicdns.ParseAddress(typed)
		assert.Equal(t, want, got, typed)
		assert.Equal(t, want == "", err != nil, typed)
	}
}

func TestOffIsNotSilence(t *testing.T) {
	servers, err := publicdns.New(publicdns.Off).NameServers(t.Context(), "example.com")
	require.NoError(t, err)
	assert.Empty(t, servers)

	_, err = publicdns.New("127.0.0.1:1").NameServers(t.Context(), "example.com")
	assert.EqualError(t, err, "the resolver 127.0.0.1:1 gave no usable answer")
}

func TestOnlyAConclusiveReplyIsBelieved(t *testing.T) {
	for header, want := range map[wire.MsgHdr]bool{
		{RecursionAvailable: true}:                                 true,
		{Authoritative: true, Rcode: wire.RcodeNameError}:          true,
		{RecursionAvailable: true, Rcode: wire.RcodeServerFailure}: false,
		{RecursionAvailable: true, Rcode: wire.RcodeRefused}:       false,
		{}: false,
	} {
		resolver := publicdns.Through(func(context.Context, *wire.Msg) (*wire.Msg, error) {
			return &wire.Msg{MsgHdr: header}, nil
		})
		_, err := resolver.Set(t.Context(), "example.com", dns.CAA)
		assert.Equal(t, want, err == nil, header)
	}
}

func TestWhatIsSentAfterASilence(t *testing.T) {
	for title, test := range map[string]struct {
		lost           func(sent int, name string) bool
		sent, answered int
	}{
		"one packet":  {func(sent int, _ string) bool { return sent == 1 }, 5, 4},
		"one domain":  {func(_ int, name string) bool { return name == "a.example." }, 6, 3},
		"every query": {func(int, string) bool { return true }, 4, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			sent, answered := 0, 0
			resolver := publicdns.Through(func(ctx context.Context, query *wire.Msg) (*wire.Msg, error) {
				if sent++; test.lost(sent, query.Question[0].Name) {
					<-ctx.Done()
					return nil, ctx.Err()
				}
				return &wire.Msg{MsgHdr: wire.MsgHdr{RecursionAvailable: true}}, nil
			})
			for _, name := range []dns.Name{"a.example", "b.example", "c.example", "d.example"} {
				if _, err := resolver.Set(t.Context(), name, dns.CNAME); err == nil {
					answered++
				}
			}
			assert.Equal(t, []int{test.sent, test.answered}, []int{sent, answered}, title)
		})
	}
}
