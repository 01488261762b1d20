package claims

import (
	"fmt"
	"strings"

	"terraform-provider-shared/internal/ledger"
)

// Notice is something that went through but that the user should know.
type Notice struct{ Title, Detail string }

func keptNotice(place Place, v verdict) Notice {
	detail := fmt.Sprintf("The claim on %s was released, and the record was kept because %s.", place, v.Kept)
	const sweepLater = " The sweep command deletes it once nothing needs it."
	switch v.Kept {
	case ledger.KeptInUse:
		detail += " It is needed by " + strings.Join(v.NeededBy, ", ") + "." + sweepLater
	case ledger.KeptLookFailed:
		detail += fmt.Sprintf(" The cause: %v. Allow the check, or set keep_if_in_use = false to delete without it.%s", v.search.err, sweepLater)
	case ledger.KeptOtherAccount:
		detail += " Give the provider the certificates' account and use dns_role for DNS, or set keep_if_in_use = false to delete without the check." + sweepLater
	case ledger.KeptRefused:
		detail += fmt.Sprintf(" The cause: %v. Run the sweep command once Route 53 allows the deletion.", v.refusal)
	default:
		detail += " Delete it by hand if nothing needs it."
	}
	return Notice{"Record kept", detail}
}

func heldNotice(place Place, v verdict) Notice {
	return Notice{"Claim kept for now", fmt.Sprintf(
		"This resource no longer wants %s, but %s still needs it, so the claim stays. Once nothing needs it, a plan will show one update that releases it.",
		place, strings.Join(v.NeededBy, ", "))}
}

func externalNotice(place Place) Notice {
	return Notice{"Record will outlive its last claim", fmt.Sprintf(
		"%s was there before its first claim, so the last release will leave it in place. "+
			"Set delete_preexisting = true once nothing else manages it, to have it deleted then.", place)}
}

func nearlyFullNotice(place Place, sidecar *ledger.Sidecar) Notice {
	return Notice{"Sidecar nearly full", fmt.Sprintf(
		"The sidecar of %s is %d%% full, with %d claims. New claims are refused at 100%%. Release those that are no longer needed, with the release or sweep command.",
		place, sidecar.PercentFull(), len(sidecar.Claims()))}
}

func noZoneNotice(zone ZoneID) Notice {
	return Notice{"Hosted zone not found", fmt.Sprintf(
		"Zone %s is gone or is in another account, so there was no claim to release in it. If it still exists, release the claims there with the release command.", zone)}
}

func privateZoneNotice(zone Zone) Notice {
	return Notice{"Validation record in a private zone", fmt.Sprintf(
		"Zone %s is private, and ACM looks only at public DNS. Unless the record is in the public zone too, set zone_id to that zone.", zone)}
}

func skippedNotice(regions []Region) Notice {
	return Notice{"Some regions were not checked", fmt.Sprintf(
		"Before deleting a record, the provider looks for certificates that need it. These regions denied access and were skipped: %s. "+
			"Set certificate_regions to the regions that hold your certificates.", joined(regions))}
}

func joined[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}
