package dns

import (
	"cmp"
	"errors"
	"fmt"
)

// The classes of a host's errors. Any other error says nothing about what exists or what happened.
var (
	ErrNoZone = errors.New("the zone is gone or is in another account")
	// ErrRefused is a lost race or a real no. Only a new read tells which.
	ErrRefused = errors.New("the change was refused")
	// ErrLostRace comes from a host that knows that a set was not as it was read.
	// That holds even if the next read shows no change, since a value may come and go.
	ErrLostRace = Errorf(ErrRefused, "another writer came first")
	ErrDenied   = errors.New("access was denied")
	// ErrFull says that the zone has no room for more records. As with ErrDenied, nothing was written.
	ErrFull = errors.New("the zone is full")
	// ErrBusy says that the same request may succeed later.
	ErrBusy = errors.New("the host is busy")
	ErrLost = errors.New("the change was lost before it propagated")
	// ErrCredentials is no denial, since a token or a key that is missing or wrong says nothing about any one zone.
	ErrCredentials   = errors.New("the credentials cannot be used")
	ErrNoCredentials = Errorf(ErrCredentials, "no credentials are configured")
)

// Mark puts an error in a class, and in each class of that one. It leaves the text as it is.
func Mark(err, class error) error { return &marked{error: err, class: class} }

// Errorf makes an error of a class. The result can be a narrower class itself.
func Errorf(class error, format string, args ...any) error {
	return Mark(fmt.Errorf(format, args...), class)
}

// Except drops an error of one class.
func Except(err, class error) error {
	if errors.Is(err, class) {
		return nil
	}
	return err
}

type marked struct {
	error
	class error
}

func (m *marked) Unwrap() error        { return m.error }
func (m *marked) Is(target error) bool { return errors.Is(m.class, target) }

// AtHost notes which kind of host an error is about, since the next step depends on that.
func AtHost(kind HostKind, err error) error { return atHost{error: err, kind: kind} }

type atHost struct {
	error
	kind HostKind
}

func (e atHost) Unwrap() error { return e.error }

// HostOf gives what [AtHost] noted, or else Route 53.
func HostOf(err error) HostKind {
	noted, _ := errors.AsType[atHost](err)
	return cmp.Or(noted.kind, Route53)
}

// UncheckedError is a denied read at a name server, which may answer queries though it takes no updates.
type UncheckedError struct {
	// Shown is what queries showed, if anything.
	Shown Sets
	Cause error
}

func (e *UncheckedError) Error() string { return e.Cause.Error() }
func (e *UncheckedError) Unwrap() error { return e.Cause }
