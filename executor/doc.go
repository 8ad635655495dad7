// Package executor compiles a function and runs it.
//
//	program, err := executor.Compile(fn, executor.Options{})
//	...
//	results, err := program.Run(ctx, x, y)
//
// A function may leave dimensions unknown. It is compiled when it is first called
// with each set of shapes: simplified, divided into fused kernels, given a plan
// for its buffers and turned into machine code for AVX2, AVX-512 or NEON. An op
// that has no native code runs as Go loops, as every op does on other platforms or
// with [Options.Portable]. Any op with an Eval method can be part of a program, a
// user's own included.
//
// With the same inputs, machine and options, results have the same bits.
package executor
