// Package ledger holds the sidecar format and every decision about it. It does
// no I/O and has no clock or randomness: equal input gives equal output.
//
// A shared CNAME has a TXT set, its sidecar, at "_claims." plus its name.
// [Decide] turns the two as read, and what callers want, into one [Swap].
//
// The ledger keeps these invariants:
//
//  1. The CNAME is not deleted or changed while the sidecar holds another
//     claim, or a value that cannot be read.
//  2. It is deleted only if its origin is "created", it matches the header's
//     target, and the [Evidence] shows that no certificate needs it.
//  3. What is not understood is written back as it was found.
//  4. A release never grows the sidecar.
//
// In return the caller must:
//
//  1. Send the changes of a swap in one atomic batch, or not at all.
//  2. Give every swap a new random [Rev].
//  3. After any failure, read again and decide again.
//  4. Trust a refusal, or an outcome that changed nothing, only if the pair was
//     read after the request began.
//  5. Read and decide once more after a swap that is [Swap.Unproved].
//  6. Send one that is [Swap.Doubtful] only after two equal reads.
package ledger
