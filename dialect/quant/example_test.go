package quant_test

import (
	"fmt"

	"github.com/tfir/tfir/dialect/quant"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func ExampleUniform() {
	least, greatest := quant.Range(tensor.I8)
	fmt.Println(ir.Custom(quant.Uniform{
		Storage: tensor.I8, Min: least, Max: greatest, Expressed: tensor.F32,
		Axis: quant.PerTensor, Scales: []float64{0.5}, ZeroPoints: []int64{3},
	}))
	// Output: !quant.uniform<i8:f32, 5.000000e-01:3>
}
