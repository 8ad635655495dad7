package legalize_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/tfir/tfir/dialect"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/legalize"
)

func TestCommunicationGivesTensorFlowsIR(t *testing.T) {
	passtest.Suite{MinRun: 12, Accepts: map[string]string{
		"inside_case": "the token is threaded through mhlo.case as through mhlo.if",
	}}.Corpus(t, "xla-legalize-tf-communication")
}

func TestCommunicationThreadsOneToken(t *testing.T) {
	rewritetest.Options{TextOnly: true}.Golden(t, "testdata/communication.mlir", legalize.Communication())
}

func TestTransfersRunInProgramOrder(t *testing.T) {
	var events []string
	record := func(_ context.Context, transfer mhlo.Transfer, x *tensor.Tensor) error {
		events = append(events, fmt.Sprintf("%s.%d=%d", transfer.Key, transfer.Index, x.IntAt(0)))
		return nil
	}
	ctx := mhlo.WithHost(t.Context(), mhlo.Host{
		Send: map[string]mhlo.SendFunc{"first": record, "pair": record, "log": record},
		Recv: map[string]mhlo.RecvFunc{"next": func(context.Context, mhlo.Transfer) (*tensor.Tensor, error) {
			events = append(events, "next")
			return tensor.Scalar[int32](7), nil
		}},
	})
	source := rewritetest.ParseFile(t, "testdata/communication.mlir")
	for _, c := range []struct {
		module  *ir.ModuleOp
		options executor.Options
	}{
		{rewritetest.Run(t, source, legalize.Communication()), executor.Options{}},
		{source, executor.Options{Lower: legalize.ForExecution()}},
	} {
		events = nil
		fn, _ := c.module.Func("main")
		program, err := executor.Compile(fn, c.options)
		require.NoError(t, err)
		out, err := program.Run(ctx, tensor.Scalar[int32](0))
		require.NoError(t, err)
		assert.Equal(t, []int{7}, out[0].Ints())
		assert.Equal(t, []string{"first.0=0", "log.0=1", "pair.0=1", "pair.1=0", "next", "log.0=7"}, events)
	}
}

func TestCommunicationKeepsSignaturesThatOthersRelyOn(t *testing.T) {
	module := rewritetest.Run(t, rewritetest.Parse(t, `
		func.func @main(%x: tensor<f32>) {
		  call @log(%x) : (tensor<f32>) -> ()
		  mhlo.composite "demo.log" %x {decomposition = @log} : (tensor<f32>) -> ()
		  return
		}
		func.func private @log(%x: tensor<f32>) {
		  "tf.XlaSendToHost"(%x) {key = "log"} : (tensor<f32>) -> ()
		  call @log(%x) : (tensor<f32>) -> ()
		  return
		}`), legalize.Communication())
	var signatures []string
	for fn := range module.Funcs() {
		signatures = append(signatures, fn.Name+fn.Type.String())
	}
	assert.Equal(t, []string{"main(tensor<f32>) -> ()", "log(tensor<f32>) -> ()", "log_0(tensor<f32>, !mhlo.token) -> !mhlo.token"}, signatures)
}

func TestRefusedCommunicationChangesNothing(t *testing.T) {
	module := rewritetest.Parse(t, `
		func.func @main(%x: tensor<f32>) {
		  "tf.XlaSendToHost"(%x) {key = "fine"} : (tensor<f32>) -> ()
		  "demo.region"() ({ func.call @main(%x) : (tensor<f32>) -> () }) : () -> ()
		  return
		}`)
	before := ir.Text(module)
	require.ErrorContains(t, legalize.Communication().Run(t.Context(), module), "func.call: a host transfer can be inside a branch or a loop, but not demo.region")
	assert.Equal(t, before, ir.Text(module))
}

func TestTransfersInTensorFlowsControlFlow(t *testing.T) {
	fn, _ := rewritetest.Parse(t, `
		func.func @main(%n: tensor<i32>, %x: tensor<?xi32>) -> tensor<?xi32> {
		  %r:2 = "tf.While"(%n, %x) {cond = @positive, body = @trip, is_stateless = false} : (tensor<i32>, tensor<?xi32>) -> (tensor<i32>, tensor<?xi32>)
		  "tf.Case"(%r#0, %r#1) {branches = [@log, @quiet], is_stateless = false} : (tensor<i32>, tensor<?xi32>) -> ()
		  return %r#1 : tensor<?xi32>
		}
		func.func private @positive(%n: tensor<i32>, %x: tensor<?xi32>) -> tensor<i32> { return %n : tensor<i32> }
		func.func private @trip(%n: tensor<i32>, %x: tensor<?xi32>) -> (tensor<i32>, tensor<?xi32>) {
		  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
		  %m = "tf.Sub"(%n, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
		  "tf.If"(%m, %x) {then_branch = @log, else_branch = @quiet, is_stateless = false} : (tensor<i32>, tensor<?xi32>) -> ()
		  %step = "tf.XlaRecvFromHost"() {key = "step", shape = #tf_type.shape<>} : () -> tensor<i32>
		  %y = "tf.AddV2"(%x, %step) : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
		  return %m, %y : tensor<i32>, tensor<?xi32>
		}
		func.func private @log(%x: tensor<?xi32>) {
		  "tf.XlaSendToHost"(%x) {key = "log"} : (tensor<?xi32>) -> ()
		  return
		}
		func.func private @quiet(%x: tensor<?xi32>) { return }`).Func("main")
	var logged []int
	ctx := mhlo.WithHost(t.Context(), mhlo.Host{
		Send: map[string]mhlo.SendFunc{"log": func(_ context.Context, _ mhlo.Transfer, x *tensor.Tensor) error {
			logged = append(logged, x.Ints()...)
			return nil
		}},
		Recv: map[string]mhlo.RecvFunc{"step": func(context.Context, mhlo.Transfer) (*tensor.Tensor, error) {
			return tensor.Scalar[int32](10), nil
		}},
	})
	program, err := executor.Compile(fn, executor.Options{Lower: legalize.ForExecution()})
	require.NoError(t, err)
	out, err := program.Run(ctx, tensor.Scalar[int32](3), tensor.Vector[int32](1))
	require.NoError(t, err)
	assert.Equal(t, []int{31}, out[0].Ints())
	assert.Equal(t, []int{1, 11, 31}, logged)
}
