package claims

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/ledger"
)

// Certificates is ACM under one set of credentials, with the same terms of use
// as DNS.
type Certificates interface {
	// Identity says whose the credentials are.
	Identity(ctx context.Context) (Identity, error)
	// Regions lists the regions that the account can use.
	Regions(ctx context.Context) (RegionList, error)
	// List gives every certificate of a region, of every kind, or fails.
	List(ctx context.Context, region Region) ([]Summary, error)
	// Describe asks the ARN's own region. ErrNoCertificate may also mean that
	// the certificate is new, or is another account's.
	Describe(ctx context.Context, arn ARN) (Certificate, error)
}

// Identity is an AWS account.
type Identity struct{ Partition, Account string }

func (i Identity) tag() ledger.AccountTag { return ledger.NewAccountTag(i.Account) }

// Region is an AWS region's code.
type Region string

// RegionList is the regions that an account can use.
type RegionList struct {
	Regions []Region
	// OnlyDefaults means that the list was denied, so opt-in regions are missing.
	OnlyDefaults bool
}

const regionSyntax = `[a-z]{2,}(?:-[a-z]+)+-\d+`

var (
	regionPattern = regexp.MustCompile(`^` + regionSyntax + `$`)
	arnPattern    = regexp.MustCompile(`^arn:([a-z-]+):acm:(` + regionSyntax + `):(\d{12}):certificate/([a-z0-9-]{8,64})$`)
)

// ParseRegion reads a region that a person typed.
func ParseRegion(text string) (Region, error) {
	region := strings.ToLower(strings.TrimSpace(text))
	if !regionPattern.MatchString(region) {
		return "", fmt.Errorf("%+.80q is not an AWS region; give one such as us-east-1", text)
	}
	return Region(region), nil
}

// ARN names a certificate. The zero ARN names none.
type ARN struct {
	Identity
	Region Region
	ID     string
}

// ParseARN reads an ACM certificate's ARN, in any letter case.
func ParseARN(text string) (ARN, error) {
	match := arnPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return ARN{}, fmt.Errorf("%+.200q is not the ARN of an ACM certificate; give one of the form "+
			"arn:aws:acm:REGION:ACCOUNT:certificate/ID, such as aws_acm_certificate.web.arn", text)
	}
	return ARN{Identity{match[1], match[3]}, Region(match[2]), match[4]}, nil
}

func (a ARN) String() string {
	return fmt.Sprintf("arn:%s:acm:%s:%s:certificate/%s", a.Partition, a.Region, a.Account, a.ID)
}

func (a ARN) ref() ledger.CertRef {
	if a == (ARN{}) {
		return ""
	}
	return ledger.NewCertRef(string(a.Region), a.ID)
}

// CertificateStatus is ACM's status of a certificate, a renewal or one name.
type CertificateStatus string

// The statuses that the product acts on.
const (
	PendingValidation CertificateStatus = "PENDING_VALIDATION"
	Succeeded         CertificateStatus = "SUCCESS"
	Failed            CertificateStatus = "FAILED"
	TimedOut          CertificateStatus = "VALIDATION_TIMED_OUT"
	Revoked           CertificateStatus = "REVOKED"
	Expired           CertificateStatus = "EXPIRED"
	// Deleted is our own word: ACM no longer has the certificate.
	Deleted CertificateStatus = "DELETED"
)

// dead reports whether the certificate will never be issued or renewed. A
// status that we do not know counts as alive.
func (s CertificateStatus) dead() bool {
	return slices.Contains([]CertificateStatus{Failed, TimedOut, Revoked, Expired, Deleted}, s)
}

// Summary is what a list shows of a certificate.
type Summary struct {
	ARN    ARN
	Status CertificateStatus
	// Domains are its names, with wildcards reduced to their base.
	Domains []ledger.Name
	// Cut means that it has more names than Domains shows.
	Cut bool
	// Public is false for imported and private certificates.
	Public bool
	// Active means in use or exported.
	Active bool
}

func (s Summary) renews() bool { return s.Active && s.Public && !s.Status.dead() }

// Method is how a certificate proves control of its names, or the reason why it
// has no need to: EMAIL, HTTP, IMPORTED, PRIVATE and so on.
type Method string

// ByDNS is the one method that needs records.
const ByDNS Method = "DNS"

// Certificate is what a description shows.
type Certificate struct {
	ARN    ARN
	Status CertificateStatus
	// Reason is ACM's code for why the certificate or its renewal failed.
	Reason string
	// Method is empty while ACM has not said.
	Method Method
	// Renewal is empty until a renewal has begun.
	Renewal             CertificateStatus
	NotBefore, NotAfter time.Time
	// Proofs has one entry per name of the certificate.
	Proofs []Proof
}

// Proof is the record that validates one name. Name and Target are empty until
// ACM has chosen them.
type Proof struct {
	// Domain is the certificate's name, which may be a wildcard.
	Domain       ledger.Name
	Name, Target ledger.Name
	Validated    bool
}

// Base is the domain with no wildcard label.
func (p Proof) Base() ledger.Name { return ledger.Name(strings.TrimPrefix(string(p.Domain), "*.")) }

// renewalStart is the day on which ACM begins to need the records again.
func (c Certificate) renewalStart() time.Time {
	const day = 24 * time.Hour
	lead := 45 * day
	switch lifetime := c.NotAfter.Sub(c.NotBefore); {
	case lifetime > 300*day:
		lead = 60 * day
	case lifetime < 120*day:
		lead = 30 * day
	}
	return c.NotAfter.Add(-lead)
}
