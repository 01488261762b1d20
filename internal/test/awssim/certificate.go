package awssim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-shared/internal/test/truedns"
)

const (
	certificateLifetime = 198 * 24 * time.Hour
	maxValidationChain  = 5
)

// ACM's statuses that the simulator moves between by itself.
const (
	Pending = "PENDING_VALIDATION"
	Issued  = "ISSUED"
	Success = "SUCCESS"
)

// CertificateSpec describes a certificate to request. Only an imported one can do without Names.
type CertificateSpec struct {
	Names   []string
	Account Account
	Region  string
	// Type defaults to AMAZON_ISSUED, Method to DNS, Key to RSA_2048 and Origin to AWS_MANAGED.
	Type, Method, Key, Origin string
	// Hierarchy is set for N2 certificates only.
	Hierarchy string
	Exported  bool
	// Lifetime defaults to 198 days.
	Lifetime time.Duration
	// MovingToDNS marks an email certificate whose method is being changed.
	MovingToDNS bool
	// SaysMethod is what a description shows in place of Method, for the first validation and for renewals.
	// It stands for a certificate that has moved from email to DNS. "none" leaves the method out everywhere.
	SaysMethod, RenewalSaysMethod string
}

// ValidationRecord is the CNAME that ACM wants for a name.
type ValidationRecord struct{ Name, Type, Value string }

type certificate struct {
	CertificateSpec
	arn                      string
	created, issued, deleted time.Time
	status, renewal, reason  string
	// awaitsExport means that it was renewed after its last export.
	awaitsExport bool
	// validated says since when each name is proved, for the issue or renewal in hand.
	validated map[string]time.Time
	// users holds the zero time for a present user, and for a past one the time at which ACM notices.
	users map[string]time.Time
}

func (s *Server) requestCertificate(spec CertificateSpec) *certificate {
	spec.Account, spec.Region = cmp.Or(spec.Account, DefaultAccount), cmp.Or(spec.Region, "us-east-1")
	spec.Type, spec.Method = cmp.Or(spec.Type, "AMAZON_ISSUED"), cmp.Or(spec.Method, "DNS")
	spec.Key, spec.Origin = cmp.Or(spec.Key, "RSA_2048"), cmp.Or(spec.Origin, "AWS_MANAGED")
	id := s.randomText("0123456789abcdef", 32)
	uuid := strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
	c := &certificate{
		CertificateSpec: spec,
		created:         time.Now(),
		status:          Pending,
		validated:       map[string]time.Time{},
		users:           map[string]time.Time{},
		arn: fmt.Sprintf("arn:%s:acm:%s:%s:certificate/%s", partition(spec.Region), spec.Region,
			spec.Account, uuid),
	}
	if spec.Type != "AMAZON_ISSUED" || spec.MovingToDNS {
		c.status, c.issued = Issued, c.created
	}
	s.certificates, s.members[c.Account] = append(s.certificates, c), cmp.Or(s.members[c.Account], "ACTIVE")
	return c
}

// Record gives the CNAME for one of the names. It depends on the account and
// the domain alone, and for N2 also on the region.
func (c CertificateSpec) Record(name string) ValidationRecord {
	domain := storedName(strings.TrimPrefix(name, "*."))
	seed := string(cmp.Or(c.Account, DefaultAccount)) + domain
	if c.Hierarchy != "" {
		seed += cmp.Or(c.Region, "us-east-1")
	}
	suffix := "aws"
	if partition(c.Region) == "aws-cn" {
		suffix = "amazonaws.cn" // Undocumented, so anything but the usual.
	}
	sum := sha256.Sum256([]byte(seed))
	return ValidationRecord{
		fmt.Sprintf("_%x.%s", sum[:16], domain), "CNAME", fmt.Sprintf("_%x.sdgjtdhdhz.acm-validations.%s.", sum[16:], suffix),
	}
}

// poll does what ACM would have done since it was last asked.
func (s *Server) poll(c *certificate) {
	if c.Method != "DNS" || c.status != Pending && c.renewal != Pending {
		return
	}
	proved := c.created
	for i, name := range c.Names {
		record := c.Record(name)
		if c.validated[name].IsZero() && s.hasRecord(c, i) {
			if since, resolves := s.resolves(record); resolves {
				c.validated[name] = since
			}
		}
		if c.validated[name].After(proved) {
			proved = c.validated[name]
		}
	}
	if len(c.validated) < len(c.Names) || time.Since(proved) < s.options.IssueLag {
		return
	}
	forbids := func(name string) bool { return !truedns.View(s.dns.Lookup).AmazonMayIssue(name) }
	switch forbidden := slices.ContainsFunc(c.Names, forbids); {
	case forbidden && c.renewal == Pending:
		c.renewal, c.reason = "FAILED", "CAA_ERROR"
	case forbidden:
		c.status, c.reason = "FAILED", "CAA_ERROR"
	case c.renewal == Pending:
		c.renewed(proved)
	default:
		c.status, c.issued = Issued, proved
	}
}

// resolves follows a chain of CNAMEs as far as ACM does, and says since when all of it has been there.
func (s *Server) resolves(record ValidationRecord) (since time.Time, ok bool) {
	name := record.Name
	for range maxValidationChain {
		answer := s.dns.Lookup(name, "CNAME")
		if len(answer.Values) == 0 {
			break
		}
		if answer.Since.After(since) {
			since = answer.Since
		}
		target := storedName(answer.Values[0])
		if target == record.Value || "_"+target == record.Value {
			return since, true
		}
		name = target
	}
	return time.Time{}, false
}

func (s *Server) hasRecord(c *certificate, index int) bool {
	return time.Since(c.created) >= s.options.DescribeLag+time.Duration(index+1)*s.options.RecordLag
}

func (c *certificate) notAfter() time.Time {
	return c.issued.Add(cmp.Or(c.Lifetime, certificateLifetime))
}

func (c *certificate) inUseBy() []string {
	users := []string{}
	for user, until := range c.users {
		if until.IsZero() || until.After(time.Now()) {
			users = append(users, user)
		}
	}
	slices.Sort(users)
	return users
}

func (s *Server) setUser(c *certificate, user string, using bool) {
	c.users[user] = time.Time{}
	if !using {
		c.users[user] = time.Now().Add(s.options.InUseLag)
	}
}

func (s *Server) certificate(arn string) *certificate {
	matches := func(c *certificate) bool { return c.arn == arn && c.deleted.IsZero() }
	if i := slices.IndexFunc(s.certificates, matches); i >= 0 {
		s.poll(s.certificates[i])
		return s.certificates[i]
	}
	return nil
}
