package tfir_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// mainOf returns a function of the argument %x that returns %y.
func mainOf(x, y, body string) string {
	return fmt.Sprintf("func.func @main(%%x: %s) -> %s {\n%s\nreturn %%y : %[2]s\n}", x, y, body)
}

func TestEachErrorHasOneKind(t *testing.T) {
	const i32 = "tensor<i32>"
	failure := func(_ any, err error) error { return err }
	run := func(body string, x *tensor.Tensor) error {
		model, err := loadText("m.mlir", mainOf(i32, i32, body))
		require.NoError(t, err)
		return failure(model.Run(t.Context(), tfir.Tensors{"arg0": x}))
	}
	const divide = `%y = "tf.Div"(%x, %x) : (tensor<i32>, tensor<i32>) -> tensor<i32>`
	for kind, errs := range map[error][]error{
		tfir.ErrBadModel: {
			failure(tfir.Load("testdata/missing")),
			failure(loadText("m.pb", "\x12\xff")),
			failure(loadText("m.mlirbc", "ML\xefR\x01")),
			failure(loadText("m.mlir", mainOf(i32, i32, "%y = stablehlo.add %x, %z : tensor<i32>"))),
		},
		tfir.ErrUnsupported: {
			failure(loadText("m.mlir", mainOf(i32, i32, `%y = "tf.Unheard"(%x) : (tensor<i32>) -> tensor<i32>`))),
			failure(loadText("m.mlirbc", "ML\xefR\x0fnew\x00")),
		},
		tfir.ErrBadInput: {
			run(divide, tensor.Scalar[float32](1)),
			run(divide, tensor.Vector[int32](1, 2)),
			failure(tfir.Load("testdata/tf2", tfir.WithSignature("other"))),
			failure(tfir.Load("testdata/axpy.pbtxt", tfir.WithFetches("other"))),
			failure(tfir.Load("testdata/tf2", tfir.WithThreads(-1))),
		},
		tfir.ErrLimit: {failure(tfir.Load("testdata/tf2", tfir.WithMaxMemory(16)))},
		tfir.ErrRun:   {run(divide, tensor.Scalar[int32](0))},
	} {
		for _, err := range errs {
			assert.Equal(t, []error{kind}, kindsOf(err), "%v", err)
		}
	}

	var blamed *ir.Error
	require.ErrorAs(t, run(divide, tensor.Scalar[int32](0)), &blamed)
	assert.Equal(t, "m.mlir:2:6", blamed.Loc.String())
}
