package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"

	"terraform-provider-shared/internal/dns"
)

// The codes in Cloudflare's errors.
var (
	badTokenCodes = []int64{1000, 6003, 6111, 9106}
	badPathCodes  = []int64{7000, 7003}
	// collisionCodes are for a missing id, a clash with a CNAME, and an identical record.
	collisionCodes = []int64{81044, 81053, 81054, 81057, 81058}
)

const (
	noZoneCode int64 = 1001
	quotaCode  int64 = 81045
	// noZoneMessage also comes with the code that a bad token gets.
	noZoneMessage = "Invalid zone identifier"

	checkBaseURL = "check base_url in the cloudflare block, or CLOUDFLARE_BASE_URL"
)

var (
	errNotCloudflare = errors.New("the endpoint's answer lacks what was asked for, so it is not from Cloudflare; " +
		checkBaseURL)
	errCollision     = errors.New("the batch collided with another")
	errTokenRejected = errors.New("the token is unknown, or lacks a right")
)

// apiError is an answer with a failing status. Its code is zero if it did not come in Cloudflare's envelope.
type apiError struct {
	status  int
	code    int64
	message string
}

func classify(err error) error {
	failure, answered := errors.AsType[*cfdns.Error](err)
	if !answered {
		return dns.Errorf(dns.ErrBusy, "the API of Cloudflare gave no usable answer: %w", err)
	}
	answer := &apiError{status: failure.StatusCode}
	if len(failure.Errors) > 0 {
		answer.code, answer.message = failure.Errors[0].Code, failure.Errors[0].Message
	}
	return answer
}

func (e *apiError) Error() string {
	said := fmt.Sprintf("the API of Cloudflare answered %d: %+.300q", e.code, e.message)
	if e.code == 0 {
		said = fmt.Sprintf("the API of Cloudflare answered %d %s", e.status, http.StatusText(e.status))
	}
	switch {
	case e.isMisrouted():
		return said + "; " + checkBaseURL
	case e.code == quotaCode:
		return said + "; delete records or raise the zone's quota, of which each claimed record takes four or more"
	}
	return said
}

// Is gives the classes that an answer proves by itself. For the others see [zone.explain].
func (e *apiError) Is(class error) bool {
	switch {
	case e.isBusy():
		return class == dns.ErrBusy
	case e.rejectsToken():
		return class == errTokenRejected
	case e.isMisrouted(), e.saysNoZone():
		return false
	case e.code == quotaCode:
		return class == dns.ErrFull
	}
	return class == dns.ErrRefused || class == errCollision && slices.Contains(collisionCodes, e.code)
}

func (e *apiError) isBusy() bool {
	return e.status == http.StatusTooManyRequests || e.status >= http.StatusInternalServerError
}

func (e *apiError) isMisrouted() bool {
	return !e.isBusy() && (e.code == 0 || slices.Contains(badPathCodes, e.code))
}

// rejectsToken is true both of an unknown token and of one that lacks a right.
func (e *apiError) rejectsToken() bool {
	forbidden := e.status == http.StatusUnauthorized || e.status == http.StatusForbidden
	return forbidden && e.code != 0 || slices.Contains(badTokenCodes, e.code)
}

func (e *apiError) saysNoZone() bool { return e.code == noZoneCode || e.message == noZoneMessage }

func badToken(cause error) error {
	return dns.Errorf(dns.ErrCredentials, "%s. Check CLOUDFLARE_API_TOKEN, or api_token in a cloudflare block. "+
		"The token needs Zone Read and DNS Write on the zone", cause.Error())
}

// explain settles whether an error means that the zone is gone or denied. Either can make a caller
// forget a claim, so it holds only if the same token can list zones.
func (z *zone) explain(ctx context.Context, err error) error {
	answer, answered := errors.AsType[*apiError](err)
	if !answered || !answer.saysNoZone() && !answer.rejectsToken() {
		return err
	}
	all, listErr := z.host.Zones(ctx, "", dns.Fresh)
	if listErr != nil {
		return listErr
	}
	listed := slices.ContainsFunc(all, func(info dns.ZoneInfo) bool { return info.ID == dns.NewZoneID(kind, z.id) })
	switch {
	case answer.saysNoZone() && !listed:
		return dns.Mark(err, dns.ErrNoZone)
	case answer.rejectsToken():
		return dns.Mark(badToken(err), dns.ErrDenied)
	}
	return err
}
