// Package kernel holds the portable loops behind the ops' Eval methods: generic,
// typed, over flat slices, with gonum for the linear algebra. The common ones
// are a [Routine], which the executor can also run on several cores.
//
// A kernel trusts its arguments, which the op's Infer has checked. It never
// changes an operand, and may return one, or share its elements, when nothing moves.
package kernel
