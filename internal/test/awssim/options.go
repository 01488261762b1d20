package awssim

import "time"

// Options set the timing of a simulator. The zero value answers at once.
type Options struct {
	// Address defaults to a free port on 127.0.0.1.
	Address string
	// Latency is added to each request to AWS, and ResolverLatency to each query.
	Latency, ResolverLatency time.Duration
	// RateLimits turns on AWS's documented request rates.
	RateLimits bool
	// Regions, if set, are the only ones that the Account API lists, which makes a check of all regions cheap.
	Regions []string
	// Propagation is how long a change stays PENDING, and unseen by ACM.
	Propagation time.Duration
	// DescribeLag is how long a new certificate is not found, and ListLag how
	// long it is not listed and a deleted one still is.
	DescribeLag, ListLag time.Duration
	// RecordLag is the further wait for the record of each name, one after another.
	RecordLag time.Duration
	// InUseLag is how long a certificate reads as in use after it no longer is.
	InUseLag time.Duration
	// EmailLag is how long a new certificate that is validated by DNS says EMAIL.
	EmailLag time.Duration
	// IssueLag is how long ACM takes over a certificate whose records all resolve.
	IssueLag time.Duration
	// ProtectionQuota, if set, limits the protections of each zone.
	ProtectionQuota int
	// RefuseN2Filter and IgnoreN2Filter are regions that have no N2 certificates, and treat their filter so.
	RefuseN2Filter, IgnoreN2Filter []string
	// PageSize, if set, cuts every list short, as AWS may.
	PageSize int
	// Seed fixes the choices that Quirks make.
	Seed   uint64
	Quirks Quirks
}

// Quirks choose the other behaviour, where AWS's documents allow two.
type Quirks struct {
	// UnorderedValues lists a set's values in any order, and ignores their order in a DELETE.
	UnorderedValues bool
	// UncheckedNoOps lets DELETE plus CREATE of one set pass even if it is absent.
	UncheckedNoOps bool
	// LowerCaseTargets stores a CNAME's value in lower case.
	LowerCaseTargets bool
	// TornPages lets a change land in the middle of a page.
	TornPages bool
	// MessageListErrors sends InvalidChangeBatch as a list of messages.
	MessageListErrors bool
	// LockedIsInvalidInput has a locked zone answer InvalidInput, not InvalidChangeBatch.
	LockedIsInvalidInput bool
	// DenyForeign answers AccessDeniedException for another account's
	// certificate and for a region that is off.
	DenyForeign bool
	// ForeignZoneIsMissing answers NoSuchHostedZone, not AccessDenied, for another account's zone.
	ForeignZoneIsMissing bool
	// ExportedResets has a list stop saying "exported" once a certificate is renewed.
	ExportedResets bool
}

// AllQuirks takes the other behaviour everywhere.
func AllQuirks() Quirks { return Quirks{true, true, true, true, true, true, true, true, true} }
