// Package graph has TensorFlow's passes on executor graphs: into and out of that form,
// joining and splitting islands, and their control edges. Each is registered under the
// name that it has in TensorFlow.
package graph
