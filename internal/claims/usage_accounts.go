package claims

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/renewal"
	"terraform-provider-shared/internal/zones"
)

// caaSearch goes through the zones under a CAA set, for what a list of this account's certificates cannot show.
type caaSearch struct {
	usageChecker
	// doubt is the first sign of another account's certificates.
	doubt string
}

func (s *caaSearch) look(ctx context.Context, zone zones.Listed) error {
	all, err := zone.ReadAll(ctx)
	if err != nil {
		return fmt.Errorf("reading zone %s for other accounts' records: %w", zone.ID, err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		pair := ledger.PairIn(all, ledger.KeyOf(dns.Record{Name: name, Type: dns.CNAME}), zone.Rules())
		record, _ := pair.Find()
		switch isCut := name != zone.Info.Name && all.Find(name, dns.NS).Exists(); {
		case !name.Within(s.step.Key.Name), s.doubt != "":
		case isCut:
			err = s.lookBelow(ctx, name)
		case ledger.IssuedByACM(record), record.Value != "" && ledger.NamedByACM(name):
			err = s.lookAt(ctx, record, pair)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *caaSearch) lookBelow(ctx context.Context, cut dns.Name) error {
	if strings.HasPrefix(string(cut), "_") || s.isHiddenFrom(ctx, cut) { // No certificate has such a name.
		return nil
	}
	walk := s.witness.Walk(ctx, cut)
	if walk.Err != nil && !renewal.OutOfReach(walk.Err) {
		return walk.Err
	} else if walk.Away != nil || len(walk.Serving) == 0 {
		s.doubt = fmt.Sprintf("%s is delegated to a zone that is out of reach", cut)
	}
	var errs []error
	for _, child := range walk.Serving {
		errs = append(errs, s.look(ctx, child))
	}
	return errors.Join(errs...)
}

// lookAt doubts one of ACM's records that is not known to be this account's.
func (s *caaSearch) lookAt(ctx context.Context, record dns.Record, pair ledger.Pair) error {
	record, err := s.witness.Resolve(ctx, record)
	if err != nil && !renewal.OutOfReach(err) {
		return err
	} else if !ledger.IssuedByACM(record) {
		return nil
	}
	sidecar, _ := pair.Sidecar()
	evidence := s.Accounts.Check(ctx, ledger.UsageQuery{Record: record, Account: sidecar.Account()}, certs.Scope{})
	ours := evidence.Listed || evidence.Account != "" && sidecar.Account() == evidence.Account
	if ours || s.isHiddenFrom(ctx, record.Name.Parent()) {
		return nil
	}
	s.doubt = fmt.Sprintf("no certificate of this account lists %s", record.Name)
	return evidence.Cause
}
