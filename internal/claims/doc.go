// Package claims carries out what a resource does. The ledger decides, the writer
// writes, and zones and certs say where and whether. It reports in notices
// and errors, to which the provider adds the next step.
//
// A request becomes a plan: the records to claim and the claims to release, each
// with its zone. An apply writes the plan's steps, and a preview decides the same
// steps on a read.
//
//	holder.go     what a caller gives and gets back, and notice.go what it is told
//	reconcile.go  the entry points that write
//	validate.go   the same for the records of a certificate, with the wait for issuance
//	plan.go       turns a request into steps
//	place.go      finds and checks the zone of each wanted record
//	move.go       finds the claims to release, and the old zones to keep up while they may serve
//	copied.go     finds the claims that a copy of a zone has, and the state does not list
//	claim.go      writes the claims
//	release.go    writes the releases, and says when a claim may leave the state
//	step.go       writes steps, or decides them on a read
//	usage*.go     answer the ledger's queries about certificates
//	preview.go    says what an apply would do
//	refresh.go    reads the status from a plan that is not applied
//	renewal.go    says whether a resource's certificate will renew
package claims
