package messages

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-shared/internal/claims"
	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/ledger"
	"terraform-provider-shared/internal/text"
)

const editInPlace = "If that value is this configuration's own, edit it in place, with a moved block if the " +
	"resource was renamed."

// recordAdvice gives no title unless the error is one of the ledger's refusals.
func recordAdvice(err error) (title, advice string) {
	if refusal, ok := errors.AsType[*ledger.RetargetError](err); ok {
		if failed, ok := errors.AsType[*claims.PlaceError](err); ok && refusal.Kept.Reason == ledger.KeptProtected {
			return "Cannot change the record's value", liftAdvice(failed.Place)
		}
		return "Cannot change the record's value", retargetAdvice(refusal)
	}
	if refusal, ok := errors.AsType[*ledger.SecondPolicyError](err); ok {
		return "Second mail policy", secondPolicyAdvice(refusal)
	}
	if refusal, ok := errors.AsType[*ledger.UncheckedCAAError](err); ok {
		advice = `Add 0 issue "amazon.com" or 0 issuewild "amazon.com" beside it, or set keep_if_in_use = false on ` +
			"this resource if no certificate needs that right."
		if refusal.Why.Cause != nil {
			advice = incompleteAdvice(refusal.Why.Cause)
		}
		return "CAA value may stop a renewal", advice
	}
	conflict, conflicts := errors.AsType[*ledger.ConflictError](err)
	switch {
	case conflicts && conflict.SameOwner:
		return "Record has another value", editInPlace
	case conflicts && len(conflict.Found) > 0 && conflict.Found[0].Type != conflict.Wanted.Type:
		return "Record has another value", "What is at this name is left as it is. " +
			"A CNAME shares its name with nothing, so correct the name, or have what is there removed. " +
			"If that is this resource's own record, destroy the resource first."
	case conflicts && len(conflict.Owners) > 0 && slices.ContainsFunc(conflict.Found, dns.Set.IsProxied):
		return "Record has another value", "Turn the proxy off for that record (DNS only), and apply again."
	case conflicts:
		return "Record has another value", "What is at this name is left as it is. " +
			"Correct the name or the value, or have the existing record and its claims removed."
	case errors.Is(err, ledger.ErrShutsOutAmazon):
		return "CAA value would stop a renewal",
			"If the certificate need not renew, set keep_if_in_use = false on this resource."
	case errors.Is(err, ledger.ErrFirstCAA):
		return "First CAA value", "Check that every authority which issues for the domain will be listed, " +
			"then set create_caa_set = true."
	case errors.Is(err, ledger.ErrSetFull):
		return "Record set full", "Remove values that are no longer needed, and apply again."
	case errors.Is(err, ledger.ErrSidecarFull):
		return "Sidecar full", "Release claims that are no longer needed, with the release or sweep command."
	case errors.Is(err, ledger.ErrSidecarUnusable):
		return string(claims.SidecarUnreadable), ""
	}
	return "", ""
}

func secondPolicyAdvice(refusal *ledger.SecondPolicyError) string {
	switch reason := refusal.Kept.Reason; {
	case refusal.Planned:
		return "Merge the two values into one."
	case reason == ledger.KeptExternal:
		return "If nothing else manages that value, set delete_preexisting = true on this resource, in the same apply."
	case slices.Equal(refusal.Kept.Owners, []ledger.Owner{refusal.Owner}):
		return "Those claims have this resource's owner. Remove all but one of the resources or instances that " +
			"claim the value, and apply. Then edit it."
	case reason == ledger.KeptClaimed:
		return fmt.Sprintf("%s must let go of that value first. Then edit it here, and they can claim the new one.",
			text.List(refusal.Kept.Owners))
	case reason != "":
		return "Put the old value back, or remove that obstacle and apply again."
	case len(refusal.Owners) > 0:
		return editInPlace + " Otherwise have its owner merge yours into it, or claim exactly that value."
	}
	return "No resource claims that value. Claim exactly that value and apply. " +
		"Then edit it in place, with delete_preexisting = true."
}

func retargetAdvice(refusal *ledger.RetargetError) string {
	switch kept := refusal.Kept; {
	case slices.Equal(kept.Owners, []ledger.Owner{refusal.Owner}):
		return "Those claims have this resource's owner. " +
			"If their instances all change to the new value, release the old claims and apply again:" +
			Command("release --name %s --owner %s --yes", text.ShellWord(refusal.Record.Name),
				text.ShellWord(refusal.Owner.String()))
	case kept.Reason == ledger.KeptExternal:
		return "Put the old value back, or set delete_preexisting = true if nothing else manages the record."
	case kept.Reason == ledger.KeptAccountUnknown:
		return "Put the old value back, or set keep_if_in_use = false on this resource if nothing needs that value."
	case kept.Reason == ledger.KeptCheckFailed:
		return incompleteAdvice(kept.Cause)
	}
	return "Put the old value back, or remove that obstacle and apply again."
}

func liftAdvice(place claims.Place) string {
	if place.Zone.Kind() != dns.Route53 || place.Type != dns.CNAME {
		return ""
	}
	return "If it is a protection from the protect command, lift it with:" +
		Command("protect --lift --name %s --zone %s --yes", text.ShellWord(place.Name), text.ShellWord(place.Zone))
}
