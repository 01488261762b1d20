package fleet

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/text"
)

// users gives the live certificates that need each CNAME, or may. It reports whether it saw them all.
func (s *Survey) users(ctx context.Context, records []dns.Record) (map[dns.Record][]certs.Certificate, bool) {
	subjects, followed := map[dns.Record]certs.Subject{}, true
	for _, record := range lo.Filter(records, func(r dns.Record, _ int) bool { return r.Type == dns.CNAME }) {
		resolved, err := s.Checker.Resolve(ctx, record)
		if err != nil && !renewal.OutOfReach(err) {
			followed = false
			s.gap(err)
		} else if ledger.IsACM(resolved) || ledger.NamedByACM(record.Name) {
			subjects[record] = certs.Subject{Record: resolved}
		}
	}
	users := map[dns.Record][]certs.Certificate{}
	if len(subjects) == 0 {
		return users, followed
	}
	listed, _ := s.list(ctx)
	index, candidates := certs.NewIndex(listed), map[certs.ARN][]dns.Record{}
	for record, subject := range subjects {
		for _, candidate := range index.Candidates(subject) {
			candidates[candidate.ARN] = append(candidates[candidate.ARN], record)
		}
	}
	find := func(recordsFor func(certs.ARN) []dns.Record) bool {
		described, sawAll := s.describe(ctx, func(c certs.Summary) bool { return c.Live() && len(recordsFor(c.ARN)) > 0 })
		for _, certificate := range described {
			for _, record := range recordsFor(certificate.ARN) {
				if len(certificate.Needs(subjects[record])) > 0 {
					users[record] = append(users[record], certificate)
				}
			}
		}
		return sawAll
	}
	complete := find(func(arn certs.ARN) []dns.Record { return candidates[arn] })
	// To call a record unused takes every certificate, since the end of a chain may have any name.
	unused := lo.Filter(lo.Keys(subjects), func(record dns.Record, _ int) bool { return len(users[record]) == 0 })
	return users, find(func(certs.ARN) []dns.Record { return unused }) && complete && followed
}

// requireTied counts it as a gap if none of ACM's records is of the surveyed accounts, as under
// the credentials of a DNS account. It takes the certificates that have been described already.
func (s *Survey) requireTied(ctx context.Context, described []certs.Certificate) {
	records, listed := s.acmRecords(), map[dns.Name]bool{}
	for _, certificate := range described {
		for _, proof := range certificate.Proofs {
			listed[proof.Record.Name] = true
		}
	}
	if s.MayHaveNone || len(records) == 0 || slices.ContainsFunc(records, func(entry Entry) bool {
		return listed[entry.Pair.Name] || s.covers(ctx, entry.Sidecar.Account())
	}) {
		return
	}
	if users, complete := s.users(ctx, recordsOf(records)); complete && len(users) == 0 {
		s.gap(dns.Errorf(ErrUntied, "the zones hold validation records (%d), but no certificate of account %s needs "+
			"any of them, so their certificates were not checked", len(records), text.Join(s.Checked().Accounts)))
	}
}
