package executor

import (
	"encoding/binary"
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// keys says, for each argument of a function, what about it a plan is made for.
type keys []key

type key uint8

const (
	byShape key = iota
	byValue
	byType // as it is declared
)

// keysOf returns keys by shape, but for the arguments that fn does not use or, if it is
// to serve all shapes, for none.
func keysOf(fn *ir.FuncOp, allShapes bool) keys {
	k := make(keys, len(fn.Args()))
	for i, arg := range fn.Args() {
		if !isOpaque(arg) && (allShapes || arg.Unused()) {
			k[i] = byType
		}
	}
	return k
}

// append appends what tells the plan for args from all others.
func (k keys) append(text []byte, args []*tensor.Tensor) []byte {
	for i, arg := range args {
		if k[i] != byType {
			text = appendShape(text, arg)
		}
		if k[i] == byValue {
			text = append(text, arg.Bytes()...)
		}
		if k[i] == byValue && arg.DType() == tensor.String {
			text = append(text, fmt.Sprintf("%q", tensor.Data[string](arg))...)
		}
	}
	return text
}

func appendShape(text []byte, t *tensor.Tensor) []byte {
	text = binary.AppendUvarint(append(text, byte(t.DType())), uint64(t.Rank()))
	for _, size := range t.Shape() {
		text = binary.AppendUvarint(text, uint64(size))
	}
	return text
}
