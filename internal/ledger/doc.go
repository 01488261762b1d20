// Package ledger holds the sidecar format and every decision about it. It does
// no I/O and has no clock or randomness: equal input gives equal output.
//
// What is shared is one value of a set, and a CNAME is the set that allows one
// value. Each shared value has a TXT set of its own, its sidecar, whose name a
// [Key] gives. [Decide] turns what was read at one name, and what callers want
// there, into one swap. Why a value is kept is all in keep.go.
//
// The ledger keeps these invariants:
//
//  1. A value is not deleted or changed while its sidecar holds another claim,
//     or text that cannot be read.
//  2. It is deleted only if its origin is "created", it matches the header's
//     target, and unexpired [Evidence] shows that no certificate needs it.
//  3. What is not understood, and every other value of the set, is written back as it was found.
//  4. A release never grows the sidecar.
//
// In return the caller must:
//
//  1. Commit a swap whole or not at all, and not after [Decision.NotAfter].
//  2. Give every decision a new random [Rev].
//  3. After any failure, read again and decide again.
//  4. Trust a refusal, or an outcome that changed nothing, only on a fresh read.
//  5. Read and decide once more after an outcome with [Outcome.VerifyAfter].
//  6. Act on a decision with [Decision.ConfirmBefore] only after two equal reads.
package ledger
