package publicdns_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	wire "github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/publicdns"
	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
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
	off := publicdns.New(publicdns.Off)
	_, known := off.Target(t.Context(), "example.com")
	assert.True(t, off.Off())
	assert.False(t, known)

	on := publicdns.New("127.0.0.1:1")
	assert.False(t, on.Off())
	assert.EqualError(t, on.NoAnswer(), "the resolver 127.0.0.1:1 gave no usable answer")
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
		_, known := resolver.CAA(t.Context(), "example.com")
		assert.Equal(t, want, known, header)
	}
}

func TestALostPacketIsSentAgainAndADeadResolverIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent, lost := 0, 1
		resolver := publicdns.Through(func(ctx context.Context, _ *wire.Msg) (*wire.Msg, error) {
			if sent++; sent <= lost {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return &wire.Msg{MsgHdr: wire.MsgHdr{RecursionAvailable: true}}, nil
		})
		knows := func(name dns.Name) bool {
			_, known := resolver.Target(t.Context(), name)
			return known
		}
		assert.True(t, knows("a.example"))

		sent, lost = 0, 6
		for _, name := range []dns.Name{"b.example", "c.example", "d.example", "e.example", "f.example"} {
			assert.False(t, knows(name))
		}
		assert.Equal(t, 6, sent)
		time.Sleep(time.Minute)
		assert.True(t, knows("f.example"))
	})
}

func TestProblemsNameTheCauseAndTheRemedy(t *testing.T) {
	b := simtest.New(t, awssim.Options{})
	b.Put("_a.example.com", "CNAME", "b.acm-validations.aws")
	b.Put("app.example.com", "CNAME", "site.example.com")
	b.Put("site.example.com", "CAA", `0 issue "amazon.com"`, `0 issuewild ";"`)
	resolver, ctx := publicdns.New(publicdns.Address(b.Resolver)), t.Context()
	assert.Nil(t, resolver.CheckCAA(ctx, "app.example.com"))
	problem := resolver.CheckCAA(ctx, "*.app.example.com")
	require.ErrorContains(t, problem, "the CAA set at site.example.com")
	assert.NotEmpty(t, problem.Remedy())
}
