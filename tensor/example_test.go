package tensor_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/tfir/tfir/tensor"
)

// A tensor shares the slice that it wraps.
func Example() {
	data := []float32{1, 2, 3, 4, 5, 6}
	x, err := tensor.Wrap(data, 2, 3)
	if err != nil {
		log.Fatal(err)
	}
	data[0] = 10
	fmt.Println(x)
	// Output: f32[2 3] [10 2 3 4 5 6]
}

func ExampleFromMatrix() {
	fmt.Println(tensor.FromMatrix(mat.NewDense(2, 2, []float64{1, 0, 0, 1})))
	// Output: f64[2 2] [1 0 0 1]
}
