package gomlx_test

import (
	"fmt"
	"log"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/gomlx"
)

func Example() {
	backend := gomlx.New(executor.Options{Threads: 1})
	gradient, err := graph.CallOnce(backend, func(x *graph.Node) *graph.Node {
		return graph.Gradient(graph.ReduceAllSum(graph.Square(x)), x)[0]
	}, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(gradient.Value())
	// Output: [2 4 6]
}
