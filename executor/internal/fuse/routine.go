package fuse

import "github.com/tfir/tfir/ir"

// Routine is an op with static, plain types that Go computes as a kernel would: into
// memory that the plan supplies, and without allocating.
type Routine interface {
	ir.Op
	// Run is given the elements of each result and then of each operand.
	Run(buffers [][]byte) error
}
