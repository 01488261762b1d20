// Package claims carries out the use cases: it makes and releases claims,
// validates certificates, and surveys zones. The decisions about one record
// are the ledger's; this package supplies reads, retries, evidence and waits.
//
// A write travels like this:
//
//	Reconcile   one resource's records: ensure the wanted, release the rest
//	run         hands one job per record to its zone's queue, and fetches
//	            evidence about certificates for those that ask
//	queue       gathers the jobs of all callers into rounds
//	round       reads, decides, and sends as few batches as it can
//	regroup     after a failed batch, works out from a new read whom to blame
//
// Route 53 is the only shared state. Nothing here is needed for safety between
// processes except that every batch deletes the sidecar exactly as it was read.
package claims
