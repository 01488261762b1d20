package cloudflare_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/conformance"
)

func TestWhatIsStoredIsWhatEarlierReleasesStore(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		b.claim(1, proof)
		b.claim(2, proof)
		assert.Regexp(t, `^`+
			`_claims._r.example.net 60 TXT "owner=team1 claim=\w+ since=2000-01-01" \w+\n`+
			`_claims._r.example.net 60 TXT "owner=team2 claim=\w+ since=2000-01-01" \w+\n`+
			`_claims._r.example.net 60 TXT "terraform-provider-shared anchor" \w+\n`+
			`_claims._r.example.net 60 TXT "v=shared1 rev=\w+ origin=created target=\w+" \w+\n`+
			`_r.example.net 60 CNAME target.example.com \w+\n$`, b.text())
	})
}

func TestASecondHeaderGoesWithTheSidecar(t *testing.T) {
	for origin, stays := range map[string]bool{"origin=created": false, "origin=external": true} {
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			holder := b.claim(1, proof)
			for _, header := range b.Records(b.zone) {
				if strings.Contains(header.Content, "v=shared1") {
					header.Content = strings.Replace(header.Content, "origin=created", origin, 1)
					b.Add(b.zone, header)
				}
			}
			require.NoError(t, b.reconcile(holder))
			assert.NotContains(t, b.text(), "_claims")
			assert.Equal(t, stays, b.serves(proof))
		})
	}
}

func TestAReleaseLeavesTheBareSpellingThatAnotherToolAdded(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		holder := b.claim(1, txt("google=abc"))
		b.Add(b.zone, cloudflaresim.Record{Name: apex, Type: "TXT", Content: "google=abc", TTL: 1})
		require.NoError(t, b.reconcile(holder))
		assert.Equal(t, []string{"google=abc"}, b.Lookup(apex, "TXT"))
	})
}

func TestAChangeOfTTLAloneIsWritten(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		b.claim(1, proof)
		longer, zone := want(1, proof), b.open()
		longer.TTL, longer.SetTTL = 1_000_000, true
		_, err := zone.Commit(t.Context(), b.decide(zone, proof, longer))
		require.NoError(t, err)
		assert.Contains(t, b.text(), "_r.example.net 86400 CNAME")
	})
}

func TestACNAMEThatIsHiddenIsNotShared(t *testing.T) {
	flattened := cloudflaresim.Record{}
	flattened.Settings.Flatten = true
	for reason, record := range map[string]cloudflaresim.Record{"proxied": {Proxied: true}, "flattened": flattened} {
		virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
			record.Name, record.Type, record.Content, record.TTL = string(proof.Name), "CNAME", proof.Value, 1
			b.Add(b.zone, record)
			require.ErrorContains(t, b.reconcile(new(conformance.Holder(1)), proof), "CNAME that is "+reason)
		})
	}
}

func TestTheRulesTellWhatCloudflareAddsToACAASet(t *testing.T) {
	virtual(t, cloudflaresim.Options{}, func(t *testing.T, b *bed) {
		amazon := caa(`0 issue "amazon.com"`)
		b.put(amazon)
		zone := b.open()
		sets, err := zone.Read(t.Context(), ledger.KeyOf(amazon).Names(), dns.Fresh)
		require.NoError(t, err)
		listed := sets.Find(apex, dns.CAA).Values
		require.True(t, dns.RightsUnder(listed).Cover("*.example.net"))
		assert.False(t, dns.RightsUnder(b.Lookup(apex, "CAA")).Cover("*.example.net"), "what is served")
		assert.False(t, dns.RightsUnder(append(listed, zone.Rules().UnlistedCAA...)).Cover("*.example.net"),
			"what the ledger is told")
	})
}
