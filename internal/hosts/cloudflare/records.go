package cloudflare

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-shared/internal/dns"
)

const automaticTTL, minTTL, maxTTL dns.TTL = 1, 60, 86_400

// record is one value, as the API has it.
type record struct {
	ID       string   `json:"id,omitempty"`
	Name     string   `json:"name"`
	Type     dns.Type `json:"type"`
	Content  string   `json:"content,omitempty"`
	TTL      dns.TTL  `json:"ttl"`
	Proxied  bool     `json:"proxied"`
	Settings struct {
		Flatten bool `json:"flatten_cname"`
	} `json:"settings,omitzero"`
}

// toSets groups the records of one name. The order of the values does not depend on the API's.
func toSets(name dns.Name, records []record) []dns.Set {
	sets := dns.Sets{}
	for _, r := range slices.SortedFunc(slices.Values(records), bareFirst) {
		set := sets.Find(name, r.Type)
		set.TTL = cmp.Or(set.TTL, r.TTL)
		set.UnshareableReason = cmp.Or(set.UnshareableReason, r.whyHidden())
		set.Values, set.IDs = append(set.Values, r.value()), append(set.IDs, r.ID)
		sets.Put(set)
	}
	return sets[name]
}

// bareFirst orders records. One TXT value can be there both bare and quoted, and a release removes
// the later of two equal values. That must be the quoted one, since this package writes no other.
func bareFirst(a, b record) int {
	quotes := func(r record) int { return len(r.Content) - len(strings.TrimPrefix(r.Content, `"`)) }
	return cmp.Or(cmp.Compare(quotes(a), quotes(b)), cmp.Compare(a.ID, b.ID))
}

// value is the content as a [dns.Set] holds it.
func (r record) value() string {
	switch r.Type {
	case dns.TXT:
		if parts, quoted := dns.Unquote(convertEscapes(r.Content, 10, `\%03o`)); quoted {
			return dns.QuoteParts(parts)
		}
		return dns.Quote(r.Content)
	case dns.CNAME, dns.NS:
		return strings.TrimSuffix(r.Content, ".") + "."
	}
	return r.Content
}

func (r record) whyHidden() string {
	switch {
	case r.Proxied:
		return dns.Proxied
	case r.Settings.Flatten:
		return "that is flattened, which hides it"
	}
	return ""
}

// post is a new record. Other types have other data, so a list does not decode it.
type post struct {
	record
	Data *caaData `json:"data,omitempty"`
}

type caaData struct {
	Flags uint8  `json:"flags"`
	Tag   string `json:"tag"`
	Value string `json:"value"`
}

func toPost(set dns.Set, value string) post {
	p := post{record: record{Name: string(set.Name), Type: set.Type, TTL: set.TTL}}
	if p.TTL != automaticTTL {
		p.TTL = min(max(p.TTL, minTTL), maxTTL)
	}
	switch set.Type {
	case dns.TXT:
		p.Content = convertEscapes(value, 8, `\%03d`)
	case dns.CAA:
		p.Data = new(caaData(dns.Record{Value: value}.Property()))
	default:
		p.Content = strings.TrimSuffix(value, ".")
	}
	return p
}

var escape = regexp.MustCompile(`\\(?:\d{3}|.)`)

// convertEscapes rewrites the numeric escapes of a TXT value: Cloudflare's are decimal, and ours octal.
func convertEscapes(value string, fromBase int, format string) string {
	return escape.ReplaceAllStringFunc(value, func(escaped string) string {
		if code, err := strconv.ParseUint(escaped[1:], fromBase, 8); err == nil && len(escaped) == len(`\000`) {
			return fmt.Sprintf(format, code)
		}
		return escaped
	})
}
