package awssim

import (
	"slices"
	"time"

	"terraform-provider-shared/internal/test/truedns"
)

// eligible follows ACM's guide: it renews what it issued, while that is in use, or was exported since its last issue.
func (c *certificate) eligible() bool {
	wanted := len(c.inUseBy()) > 0 || c.Exported && !c.awaitsExport
	return wanted && c.status == Issued && c.Type != "IMPORTED" && c.Origin != "ACME"
}

func (c *certificate) renewed(at time.Time) {
	c.renewal, c.reason, c.issued, c.awaitsExport = Success, "", at, c.Exported
}

// WouldRenew reports whether ACM would renew a certificate through DNS, if its day came with things as they are.
func (s *Server) WouldRenew(arn string) (renews bool) {
	s.alterCertificate(arn, func(c *certificate) {
		stops := func(name string) bool {
			_, resolves := s.resolves(c.Record(name))
			return !resolves || !truedns.View(s.dns.Lookup).AmazonMayIssue(name)
		}
		renews = c.eligible() && time.Now().Before(c.notAfter()) && c.renewal != "FAILED" &&
			c.Type == "AMAZON_ISSUED" && c.Method == "DNS" && !slices.ContainsFunc(c.Names, stops)
	})
	return renews
}

// SetRenewal forces the status of a renewal, with ACM's reason if it has one. With [Success], it is issued anew.
func (s *Server) SetRenewal(arn, status, reason string) {
	s.alterCertificate(arn, func(c *certificate) {
		if status == Success {
			c.renewed(time.Now())
		}
		c.renewal, c.reason = status, reason
	})
}

// Export exports a certificate, or does so again.
func (s *Server) Export(arn string) {
	s.alterCertificate(arn, func(c *certificate) { c.Exported, c.awaitsExport = true, false })
}
