package awssim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ZoneID is a hosted zone's id, with no prefix.
type ZoneID string

// RecordSet is a set as Route 53 stores it and sends it.
type RecordSet struct {
	Name          string
	Type          string
	SetIdentifier string `xml:",omitempty"`
	Weight        *int64
	TTL           *int64
	Records       []Value `xml:"ResourceRecords>ResourceRecord"`
	AliasTarget   *Alias

	// order caches the name's place in a list.
	order string
	// visible is when resolvers began, or will begin, to see the set.
	visible time.Time
}

// Value is one record of a set.
type Value struct{ Value string }

// Alias is the target of an alias record.
type Alias struct {
	HostedZoneID         string `xml:"HostedZoneId"`
	DNSName              string
	EvaluateTargetHealth bool
}

// NewSet makes a set with no routing policy.
func NewSet(name, kind string, ttl int64, values ...string) RecordSet {
	set := RecordSet{Name: name, Type: kind, TTL: &ttl}
	for _, value := range values {
		set.Records = append(set.Records, Value{value})
	}
	return set
}

// Values lists the set's values as text.
func (r RecordSet) Values() []string {
	var values []string
	for _, record := range r.Records {
		values = append(values, record.Value)
	}
	return values
}

func (r RecordSet) String() string {
	if r.TTL == nil {
		return fmt.Sprintf("%s %s alias", r.Name, r.Type)
	}
	return fmt.Sprintf("%s %d %s %s", r.Name, *r.TTL, r.Type, strings.Join(r.Values(), " | "))
}

type zone struct {
	ZoneSpec
	id        ZoneID
	reference string
	servers   []string
	// whiteLabels are other names for those servers.
	whiteLabels []string
	// sets is sorted, and is replaced whole by each change.
	sets []*RecordSet
	// protected holds the comment of each protection.
	protected map[nameAndType]string
	guarded   bool
	locked    bool
}

// ZoneSpec describes a zone to create.
type ZoneSpec struct {
	Name string
	// Account defaults to DefaultAccount.
	Account             Account
	Private             bool
	AcceleratedRecovery bool
	// OcclusionCheck refuses new records under a delegated subdomain.
	OcclusionCheck bool
	Comment        string
}

// storedName spells a name as Route 53 gives it back.
func storedName(name string) string {
	var stored strings.Builder
	for _, b := range []byte(strings.TrimSuffix(name, ".") + ".") {
		switch {
		case 'A' <= b && b <= 'Z':
			stored.WriteByte(b + 'a' - 'A')
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9', strings.IndexByte(`-_.\`, b) >= 0:
			stored.WriteByte(b)
		default:
			fmt.Fprintf(&stored, `\%03o`, b)
		}
	}
	return stored.String()
}

func listOrder(name string) string {
	labels := strings.Split(strings.TrimSuffix(name, "."), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

func under(name, domain string) bool { return name == domain || strings.HasSuffix(name, "."+domain) }

func position(name, kind, identifier string) *RecordSet {
	name = storedName(name)
	return &RecordSet{Name: name, Type: kind, SetIdentifier: identifier, order: listOrder(name)}
}

func seek(sets []*RecordSet, at *RecordSet) (int, bool) {
	return slices.BinarySearchFunc(sets, at, func(a, b *RecordSet) int {
		return cmp.Or(strings.Compare(a.order, b.order), strings.Compare(a.Type, b.Type),
			strings.Compare(a.SetIdentifier, b.SetIdentifier))
	})
}

func (z *zone) find(name, kind string) *RecordSet {
	if i, found := seek(z.sets, position(name, kind, "")); found {
		return z.sets[i]
	}
	return nil
}

// cut gives the highest NS set below the apex that lies on the way to a name.
func (z *zone) cut(name string) *RecordSet {
	var highest *RecordSet
	for ; name != z.Name && under(name, z.Name); _, name, _ = strings.Cut(name, ".") {
		highest = cmp.Or(z.find(name, "NS"), highest)
	}
	return highest
}

// userSets leaves out the NS and SOA sets that every zone has.
func (z *zone) userSets() []RecordSet {
	var sets []RecordSet
	for _, set := range z.sets {
		if set.Name != z.Name || set.Type != "NS" && set.Type != "SOA" {
			sets = append(sets, *set)
		}
	}
	return sets
}

func (s *Server) createZone(spec ZoneSpec) *zone {
	spec.Name, spec.Account = storedName(spec.Name), cmp.Or(spec.Account, DefaultAccount)
	z := &zone{ZoneSpec: spec, id: ZoneID(s.newID("Z")), protected: map[nameAndType]string{}}
	label := s.randomText("0123456789", 9)
	var dotted []string
	for _, tld := range []string{"com", "net", "org", "co.uk"} {
		z.servers = append(z.servers, fmt.Sprintf("ns-%s.awsdns.%s", label, tld))
		dotted = append(dotted, z.servers[len(z.servers)-1]+".")
	}
	for _, set := range []RecordSet{
		NewSet(z.Name, "NS", 172800, dotted...),
		NewSet(z.Name, "SOA", 900, dotted[0]+" awsdns-hostmaster.amazon.com. 1 7200 900 1209600 86400"),
	} {
		set.order = listOrder(set.Name)
		z.sets = append(z.sets, &set)
	}
	if _, registered := s.dns.Registered(z.Name); registered == nil && !z.Private {
		s.dns.Registry[z.Name] = dotted
	}
	s.zones[z.id] = z
	return z
}

func (s *Server) deleteZone(z *zone) {
	if slices.ContainsFunc(s.dns.Registry[z.Name], z.AnswersAt) {
		delete(s.dns.Registry, z.Name)
	}
	delete(s.zones, z.id)
}
