// Package outside has the passes of outside compilation, by which the ops of a cluster
// that XLA cannot compile run on the host instead: [MarkOps] chooses them, [Extract] moves
// them out, and [PrepareForExport] gives the transfers the form that a GraphDef holds.
//
// What they return runs: a tf_device.parallel_execute connects the two halves.
package outside
