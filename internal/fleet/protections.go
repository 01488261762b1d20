package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
	"terraform-provider-shared/internal/zones"
)

const (
	commentPrefix = "terraform-provider-shared:"
	// maxComment is Route 53's limit.
	maxComment = 256
	// maxProtectTries allows for another run that protects some of the same names, which fails a whole batch.
	maxProtectTries = 3
)

var commentAccount = regexp.MustCompile(`\(account=([a-z2-7]+)\)`)

// newProtection has a comment that says whose it is, and tells whoever is refused what to do.
func newProtection(name dns.Name, account ledger.AccountTag) dns.Protection {
	head := fmt.Sprintf("%s this record is shared (account=%s). ", commentPrefix, account)
	comment := head + "Share it with migrate, or have an admin run: terraform-provider-shared protect --lift --name " +
		text.ShellWord(name)
	if len(comment) > maxComment {
		comment = head + "Share it with terraform-provider-shared migrate, or ask an admin to lift its protection."
	}
	return dns.Protection{Name: name, Comment: comment}
}

func isOurs(protection dns.Protection) bool {
	return strings.HasPrefix(protection.Comment, commentPrefix)
}

// accountOf is empty for a protection of a release that did not say.
func accountOf(protection dns.Protection) ledger.AccountTag {
	if match := commentAccount.FindStringSubmatch(protection.Comment); match != nil && isOurs(protection) {
		return ledger.AccountTag(match[1])
	}
	return ""
}

func namesOf(protections []dns.Protection) []dns.Name {
	return lo.Map(protections, func(p dns.Protection, _ int) dns.Name { return p.Name })
}

// liftable lists our protections in scope. Another account's is among them only if the scope has names.
func (s *Survey) liftable(ctx context.Context, zone *Zone, protected zones.Protections) (liftable []dns.Protection) {
	for _, name := range slices.Sorted(maps.Keys(protected)) {
		switch tag := accountOf(protected[name]); {
		case !isOurs(protected[name]) || !s.scope.covers(ledger.CNAMEAt(name)):
		case tag == "" || len(s.scope.Names) > 0 || s.covers(ctx, tag):
			liftable = append(liftable, protected[name])
		case len(s.identified) > 0:
			s.outOfScope(zone.entry(ledger.CNAMEAt(name)))
		}
	}
	return liftable
}

func (z *Zone) hadCNAME(name dns.Name) bool { return z.sets.Find(name, dns.CNAME).Exists() }

func (z *Zone) liftAll(ctx context.Context, names []dns.Name) error {
	if len(names) == 0 {
		return nil
	}
	protector, _ := z.Protector()
	if err := protector.Lift(ctx, names); err != nil {
		return fmt.Errorf("lifting protections in zone %s: %w", z.Info, err)
	}
	return nil
}

// ensureProtected makes the protections in order, and gives the zone's protections as they end up.
func (z *Zone) ensureProtected(ctx context.Context, wanted []dns.Protection) (zones.Protections, error) {
	protector, _ := z.Protector()
	var failure error
	for try, before := 0, -1; ; try++ {
		protected, err := z.Protections(ctx)
		rest := lo.Reject(wanted, func(p dns.Protection, _ int) bool { return protected.Has(p.Name) })
		if err != nil || len(rest) == 0 {
			return protected, err
		}
		if try == maxProtectTries || len(rest) == before || errors.Is(failure, dns.ErrQuota) {
			if failure == nil {
				failure = fmt.Errorf("the protection of %s was accepted, but is not listed", rest[0].Name)
			}
			return protected, failure
		}
		before, failure = len(rest), protector.Protect(ctx, rest)
	}
}
