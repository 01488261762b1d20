package fleet

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/wait"
)

// Stray is a TXT set of ours that is left over: it belongs to no record and holds no claim.
type Stray struct {
	Zone *Zone
	Set  dns.Set
	// Err says why it was not removed.
	Err error
}

// Strays lists those in scope.
func (s *Survey) Strays() (strays []Stray) {
	for _, zone := range s.zones {
		for _, set := range ledger.Strays(zone.sets) {
			if s.scope.covers(ledger.CNAMEAt(set.Name.Parent())) {
				strays = append(strays, Stray{Zone: zone, Set: set})
			}
		}
	}
	return strays
}

// RemoveStrays leaves out of its result each one that has been used or removed since it was read.
func (s *Survey) RemoveStrays(ctx context.Context, strays []Stray) (tried []Stray) {
	for _, stray := range strays {
		if stray.Err = stray.remove(ctx); stray.Err == nil {
			tried = append(tried, stray)
			continue
		}
		read, err := stray.Zone.Read(ctx, []dns.Name{stray.Set.Name}, dns.Fresh)
		if errors.Is(stray.Err, dns.ErrRefused) && err == nil && !read.Find(stray.Set.Name, dns.TXT).Equal(stray.Set) {
			continue
		}
		s.gap(fmt.Errorf("removing %s from zone %s: %w", stray.Set.Name, stray.Zone.Info, stray.Err))
		tried = append(tried, stray)
	}
	return tried
}

func (s Stray) remove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, wait.RequestLimit)
	defer cancel()
	edit := dns.Edit{Old: s.Set, New: dns.Set{Name: s.Set.Name, Type: dns.TXT}}
	_, err := s.Zone.Commit(ctx, []dns.Swap{{Records: []dns.Edit{edit}}})
	return err
}
