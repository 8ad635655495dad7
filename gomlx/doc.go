// Package gomlx is a back end for the GoMLX machine learning framework. It compiles
// GoMLX's graphs to machine code with tfir, and needs neither cgo nor a plug-in.
//
// Importing the package registers the back end under the name "tfir":
//
//	import _ "github.com/tfir/tfir/gomlx"
//
//	backend, err := compute.NewWithConfig("tfir")
//
// A program that calls compute.New gets it with GOMLX_BACKEND=tfir. Settings follow a
// colon, as in "tfir:threads=4,portable"; [New] takes them as a struct.
//
// The package is a module of its own, so that tfir does not depend on GoMLX.
package gomlx
