package fuse

import "github.com/tfir/tfir/ir"

// Serial is an op with static, plain types that Go computes into memory that the plan
// supplies, without allocating. Unlike a routine it runs on one thread, may have any number
// of results, and may fail.
type Serial interface {
	ir.Op
	// Run is given the elements of each result and then of each operand.
	Run(buffers [][]byte) error
	// MostCycles returns about how long that takes on the worst data.
	MostCycles() float64
}
