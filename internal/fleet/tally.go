package fleet

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/samber/lo"

	"terraform-provider-shared/internal/certs"
	"terraform-provider-shared/internal/claims"
)

// The classes of the gaps that have a next step of their own.
var (
	ErrACM      = errors.New("an account's certificates could not be seen")
	ErrUnplaced = errors.New("a certificate in use has a name with no usable zone")
	ErrUntied   = errors.New("none of ACM's records in the zones is of the surveyed accounts")
)

// tally collects what a survey saw and what it missed. It is safe for concurrent use.
type tally struct {
	mu            sync.Mutex
	gaps          []error
	notes         []string
	otherAccounts []claims.Place
	certificates  []certs.ARN
}

func collect[T any](t *tally, list *[]T, items ...T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*list = append(*list, items...)
}

func (t *tally) gap(errs ...error)         { collect(t, &t.gaps, lo.Compact(errs)...) }
func (t *tally) outOfScope(entry Entry)    { collect(t, &t.otherAccounts, entry.Place()) }
func (t *tally) saw(certificate certs.ARN) { collect(t, &t.certificates, certificate) }

// Note adds a sentence to [Survey.Notes].
func (t *tally) Note(sentence string) { collect(t, &t.notes, sentence) }

// Gaps says what could not be seen or done so far. With any, the survey proves nothing clean.
func (t *tally) Gaps() []error {
	gaps := lo.UniqBy(t.gaps, error.Error)
	slices.SortFunc(gaps, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return gaps
}

// Notes says, in sentences, what was skipped, and what is odd but changes no result.
func (t *tally) Notes() []string { return slices.Sorted(slices.Values(lo.Uniq(t.notes))) }

// OtherAccounts counts the records that were left alone because their certificates are another account's.
func (t *tally) OtherAccounts() int { return len(lo.Uniq(t.otherAccounts)) }

// Checked is how much a survey covered.
type Checked struct {
	Accounts     []string `json:"accounts"`
	Zones        int      `json:"zones"`
	Certificates int      `json:"certificates"`
}

// Checked counts only the accounts and certificates that the work so far has needed.
func (s *Survey) Checked() Checked {
	checked := Checked{Accounts: []string{}, Zones: len(s.zones), Certificates: len(lo.Uniq(s.certificates))}
	for _, account := range s.identified {
		if incomplete, ok := errors.AsType[*certs.IncompleteError](account.unlisted); !ok || len(incomplete.Answered) > 0 {
			checked.Accounts = append(checked.Accounts, account.Account)
		}
	}
	return checked
}
