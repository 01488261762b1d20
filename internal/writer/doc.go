// Package writer batches and retries swaps in one zone. It knows nothing of
// certificates: it passes the ledger's questions to whoever gave the task.
//
//	Run              hands each task to its zone's writer, and gets questions answered
//	Writer           gathers the tasks of all callers
//	flush            reads, decides, and sends as few batches as it can
//	classifyFailure  after a failed batch, works out from a new read whom to blame
//
// DNS is the only shared state. Safety between processes rests on one thing:
// a commit fails unless each sidecar is as it was read.
//
// No loop here goes round without a write that landed, a read that differs
// from the last, a smaller batch, or a pause.
package writer
