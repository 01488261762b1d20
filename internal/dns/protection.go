package dns

import (
	"context"
	"errors"
)

// ErrQuota says that a zone has no room for more protections.
var ErrQuota = errors.New("the zone's quota of protections is reached")

// Protection has a host refuse every change to the CNAME at a name.
type Protection struct {
	Name Name
	// Comment is shown to whoever is refused.
	Comment string
}

// Protector is a [Zone] that has protections.
type Protector interface {
	// Protections lists those on CNAMEs.
	Protections(ctx context.Context) ([]Protection, error)
	// Protect adds protections in order. It may stop partway, as it does with [ErrQuota].
	Protect(ctx context.Context, protections []Protection) error
	// Lift removes protections. It may stop partway.
	Lift(ctx context.Context, names []Name) error
}
