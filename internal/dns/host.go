package dns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Host is one DNS service under one set of credentials.
//
// The methods of a host and of its zones may be called concurrently, and stop
// when their context ends. Reads retry what is worth retrying. The package
// test/conformance holds every host to these comments.
type Host interface {
	// Qualify gives the stored form of an id, if it can be one of this host's. It makes no request.
	Qualify(id ZoneID) (ZoneID, bool)
	// Zones lists the public zones at or above a name, with at least their ids
	// and names. For the empty name it lists all, or fails with [errors.ErrUnsupported].
	Zones(ctx context.Context, above Name, freshness Freshness) ([]ZoneInfo, error)
	// Zone opens a zone by its stored id. It makes no request.
	Zone(id ZoneID) Zone
}

// Zone is one zone, as one process sees it.
type Zone interface {
	// Describe gives all that the host says about the zone.
	Describe(ctx context.Context, freshness Freshness) (ZoneInfo, error)
	// Apex gives at least the id, the name and one kind of name servers, at the least cost
	// to a caller that reads the zone anyway.
	Apex(ctx context.Context) (ZoneInfo, error)
	// Rules makes no request.
	Rules() Rules
	// Read gives what the names hold, with no wildcard expanded. An error never
	// stands for "nothing". A fresh read shows every commit that had returned when
	// it began; a cached one may be some minutes old. Neither need be a snapshot.
	Read(ctx context.Context, names []Name, freshness Freshness) (Sets, error)
	// ReadAll is a fresh read of every name.
	ReadAll(ctx context.Context) (Sets, error)
	// Fit says how many of the swaps, from the first, go in one commit. It makes no request.
	Fit(swaps []Swap) int
	// Commit applies all of the swaps or none. It is refused if a sidecar, or a set
	// that changes under an [Edit.Version], is not as it was read, or if a new set
	// cannot stand at its name. It never loses or brings back a value that it was not
	// asked to change, and sends no swap once its context has ended. After any error,
	// the swaps may have been applied.
	Commit(ctx context.Context, swaps []Swap) (Receipt, error)
	// Await returns once the name servers have a commit, or fails with [ErrLost].
	Await(ctx context.Context, receipt Receipt) error
}

// ZoneInfo describes a zone.
type ZoneInfo struct {
	ID   ZoneID
	Name Name
	// AssignedServers are the name servers that the host gave the zone, if it assigns any.
	AssignedServers []Name
	// OwnServers are those in the NS set at the zone's apex, which people can edit.
	OwnServers []Name
	Private    bool
	// DNAME is the one at the apex, if any. Only a name server can have it.
	DNAME Set
	// MayLoseChanges means that a failover can drop a commit until [Zone.Await] returns.
	MayLoseChanges bool
	// Locked means that the zone takes no changes for some minutes.
	Locked bool
	// Flattens means that the zone answers for every CNAME with its target's addresses.
	Flattens bool
	// NotServing, if set, says why the host does not answer for the zone. It completes "the zone ...".
	NotServing string
}

// Servers are those to which the zone must be delegated, as far as that is known.
func (z ZoneInfo) Servers() []Name {
	if len(z.AssignedServers) > 0 {
		return z.AssignedServers
	}
	return z.OwnServers
}

func (z ZoneInfo) String() string { return fmt.Sprintf("%s (%s)", z.Name, z.ID) }

// AtOrAbove serves [Host.Zones] for a host that lists all of its zones.
func AtOrAbove(all []ZoneInfo, name Name) []ZoneInfo {
	return slices.DeleteFunc(slices.Clone(all), func(z ZoneInfo) bool { return name != "" && !name.Within(z.Name) })
}

// Rules are the ways in which hosts differ that the ledger must know.
type Rules struct {
	// SidecarLimit and SetLimit are the sizes up to which a set may grow, so that its release still fits in a commit.
	SidecarLimit, SetLimit Size
	// ValuesBesideCNAME means that TXT and CAA values may share a name with a CNAME.
	ValuesBesideCNAME bool
	// MayFlatten means that a zone can have [ZoneInfo.Flattens] set, which only its description shows.
	MayFlatten bool
	// WildcardsFillEmptyNames means that a wildcard answers for a name that has only names under it.
	WildcardsFillEmptyNames bool
	// UnlistedCAA are values that the host may serve, without listing them, in every CAA set that exists.
	UnlistedCAA []string
}

// Edit replaces a set as it was read. Both have a name and a type, even when absent.
type Edit struct {
	Old, New Set
	// Version is set if a rule spans the whole set, so that the edit is right only while no other value has changed.
	Version *Version
}

// Version lets a host that cannot compare a whole set make the commits on that set collide. Other hosts ignore it.
type Version struct {
	// Name is where the host may keep an [Anchor], which each such commit replaces.
	Name Name
	// UsedBy are the sidecars that the set may have. The anchor goes with the last of them.
	UsedBy []Name
}

// SidecarPrefix starts the names that only this product writes. A host must compare their sets exactly.
const SidecarPrefix = "_claims"

// Anchor is a TXT value that a host may add to a sidecar, and then shows in its reads. Its text never
// changes, so of two commits that both add it, a host that forbids identical records refuses the second.
const Anchor = `"terraform-provider-shared anchor"`

// Changes reports whether there is anything to write.
func (e Edit) Changes() bool { return !e.Old.Equal(e.New) }

// Swap is one decision about one name.
type Swap struct {
	// Sidecars all change: each loses a value that it will never have again, unless it is new.
	Sidecars []Edit
	// Records are the sets that those sidecars are about, changed or not.
	Records []Edit
}

// Changes lists the edits that write something.
func (s Swap) Changes() []Edit {
	edits := append([]Edit{}, s.Sidecars...)
	for _, edit := range s.Records {
		if edit.Changes() {
			edits = append(edits, edit)
		}
	}
	return edits
}

// FitWithin serves [Zone.Fit] for a host whose limit is a sum over the swaps.
func FitWithin(swaps []Swap, limit Size, cost func(Swap) Size) int {
	var total Size
	for i, swap := range swaps {
		size := cost(swap)
		if total = (Size{Values: total.Values + size.Values, Length: total.Length + size.Length}); total.Exceeds(limit) {
			return i
		}
	}
	return len(swaps)
}

// Receipt names a commit that a host accepted. It is never empty.
type Receipt string

// Freshness says whether an earlier answer will do. How old one may be is each cache's own business.
type Freshness int

const (
	// Cached suits what is only reported, or what a write will check.
	Cached Freshness = iota
	// Fresh asks the service again.
	Fresh
)

// MaxAge is for a cache: it gives the cache's own age, or zero for a fresh read.
func (f Freshness) MaxAge(cached time.Duration) time.Duration {
	if f == Fresh {
		return 0
	}
	return cached
}

// ErrQuota says that a zone has no room for more protections.
var ErrQuota = errors.New("the zone's quota of protections is reached")

// Protection has a host refuse every change to the CNAME at a name.
type Protection struct {
	Name Name
	// Comment is shown to whoever is refused.
	Comment string
}

// Protector is a [Zone] that has protections.
type Protector interface {
	// Protections lists those on CNAMEs.
	Protections(ctx context.Context) ([]Protection, error)
	// Protect adds protections in order. It may stop partway, as it does with [ErrQuota].
	Protect(ctx context.Context, protections []Protection) error
	// Lift removes protections. It may stop partway.
	Lift(ctx context.Context, names []Name) error
}
