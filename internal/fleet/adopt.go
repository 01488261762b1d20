package fleet

import (
	"context"
	"fmt"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/ledger"
)

// PlanAdopt plans to let the last release, or a sweep, delete each record of ACM's that was made elsewhere and that
// a live certificate lists. Unless unclaimed ones are wanted too, each such certificate must hold a claim.
func (s *Survey) PlanAdopt(ctx context.Context, unclaimed bool) []Work {
	candidates := s.Readable()
	if unclaimed {
		candidates = s.acmRecords()
	}
	external := lo.Filter(candidates, func(e Entry, _ int) bool {
		return e.Err == nil && ledger.IsACM(e.record()) && e.Pair.Origin() != ledger.Created && s.inAccounts(ctx, e)
	})
	users, complete := s.users(ctx, recordsOf(external))
	if !complete {
		s.gap(fmt.Errorf("not every certificate could be seen, so none of the %d records that were made elsewhere "+
			"is adopted", len(external)))
		return nil
	}
	if unlisted := lo.CountBy(external, func(e Entry) bool {
		return len(users[e.record()]) == 0
	}); unclaimed && unlisted > 0 {
		s.Note(fmt.Sprintf("Records that no live certificate of these accounts lists, and that were left: %d.", unlisted))
	}
	return worthShowing(s.decide(ctx, lo.Map(external, func(entry Entry, _ int) Work {
		need, work := Need{Entry: entry, Certificates: users[entry.record()]}, Work{Entry: entry, asRead: true}
		if lister, listed := lo.Find(need.Certificates, func(c certs.Certificate) bool {
			return !c.Unclear()
		}); unclaimed && listed {
			work.Action = ledger.Adopt{Account: lister.ARN.Tag(), Cert: lister.ARN.Ref()}
		} else if work.Waiting = need.Unclaimed(); listed && len(work.Waiting) == 0 {
			work.Action = ledger.Adopt{}
		}
		return work
	})))
}
