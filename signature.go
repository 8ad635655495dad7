package tfir

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo/quantize"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// Signature is one way to call a model. Its slices are shared, and must not be changed.
type Signature struct {
	Name            string
	Inputs, Outputs []TensorSpec
}

// TensorSpec describes an input or an output.
type TensorSpec struct {
	Name  string
	DType tensor.DType // of a quantized tensor, that of its stored integers
	// Shape has -1 for a dimension of any size. It means nothing unless Ranked.
	Shape  tensor.Shape
	Ranked bool
}

func specOf(name string, t *ir.Type) TensorSpec {
	return TensorSpec{Name: name, DType: quantize.StorageType(tf.Stored(t)).DType(), Shape: t.Dims(), Ranked: t.Ranked()}
}

// String returns the dtype and shape, as in f32[? 64], or f32[*] for any rank.
func (s TensorSpec) String() string {
	if !s.Ranked {
		return s.DType.String() + "[*]"
	}
	dims := make([]string, len(s.Shape))
	for i, d := range s.Shape {
		if dims[i] = strconv.Itoa(d); d == ir.Dynamic {
			dims[i] = "?"
		}
	}
	return fmt.Sprintf("%v[%s]", s.DType, strings.Join(dims, " "))
}

// admits reports whether t has the dtype and a shape that s allows.
func (s TensorSpec) admits(t *tensor.Tensor) bool {
	switch {
	case s.DType == tensor.Invalid: // a token or a tuple, which the executor checks
		return true
	case !s.Ranked:
		return t.DType() == s.DType
	}
	return ir.Tensor(s.DType, s.Shape...).Admits(t)
}

// describe lists specs for a message.
func describe(specs []TensorSpec) string {
	if len(specs) == 0 {
		return "none"
	}
	parts := make([]string, len(specs))
	for i, spec := range specs {
		parts[i] = fmt.Sprintf("%q %v", spec.Name, spec)
	}
	return strings.Join(parts, ", ")
}

// InputNames returns the names of the inputs, in order.
func (s Signature) InputNames() []string { return namesOf(s.Inputs) }

// OutputNames returns the names of the outputs, in order.
func (s Signature) OutputNames() []string { return namesOf(s.Outputs) }

func namesOf(specs []TensorSpec) []string {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.Name
	}
	return names
}
