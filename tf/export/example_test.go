package export_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/export"
)

func ExampleGraphDef() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Square"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	graph, err := export.GraphDef(context.Background(), module, export.Options{Entry: "main", Feeds: []string{"side"}, Fetches: []string{"area"}})
	if err != nil {
		log.Fatal(err)
	}
	data, err := graph.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Feeds, graph.Fetches, bytes.Contains(data, []byte("Square")))
	// Output: [side] [area] true
}
