package auth

import (
	"errors"
	"fmt"
)

// The ways in which settings can be incomplete or unusable.
var (
	ErrHalfAKey      = errors.New("an access key and its secret go together, and a token needs both")
	ErrNoWebIdentity = errors.New("a web identity needs a role, and either a token or a token file")
	ErrCABundle      = errors.New("the CA bundle cannot be read")
)

// AccountError says that the credentials are of an account that the settings rule out.
type AccountError struct {
	Account string
	// Forbidden is false if it is only not among the allowed.
	Forbidden bool
}

func (e *AccountError) Error() string {
	return fmt.Sprintf("the credentials are for account %s", e.Account)
}
