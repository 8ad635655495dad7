// Package snippet declares what the Go snippets in the docs use without declaring it.
package snippet

import (
	"context"
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

var (
	ctx  context.Context
	file io.Writer
	text []byte
)

// Running.
var (
	model            *tfir.Model
	program          *executor.Program
	features, scores []float32
	batch            int
	requests         chan struct{ Features []float32 }
	example          proto.Message

	lhs, rhs, rows, weights *tensor.Tensor
	args, shards            []*tensor.Tensor
	checkpoint              map[string]*tensor.Tensor
)

func nextBatch(context.Context) (*tensor.Tensor, error) { return nil, nil }

// Building and rewriting.
var (
	b      *builder.Builder
	module *ir.ModuleOp
	fn     *ir.FuncOp
	block  *ir.Block

	x, scale, offset, zero, limit *ir.Value

	factor   rewrite.Pattern
	patterns []rewrite.Pattern
	fastMath rewrite.Greedy
)

type ScaleOp struct{ ir.Operation }

func unroll(context.Context, *ir.FuncOp, int) error { return nil }
