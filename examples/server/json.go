package main

import (
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// jsonTensor has a tensor's elements in row-major order. The model's signature gives their type.
type jsonTensor struct {
	Shape  []int           `json:"shape"`
	Values json.RawMessage `json:"values"`
}

type codec struct {
	decode func(jsonTensor) (*tensor.Tensor, error)
	encode func(*tensor.Tensor) ([]byte, error)
}

var codecs = map[tensor.DType]codec{
	tensor.F32: codecOf[float32](), tensor.F64: codecOf[float64](),
	tensor.I32: codecOf[int32](), tensor.I64: codecOf[int64](),
	tensor.U8:   codecOf[uint8](), // in base64, as encoding/json has bytes
	tensor.Bool: codecOf[bool](), tensor.String: codecOf[string](),
}

func codecOf[T tensor.Element]() codec {
	return codec{
		decode: func(t jsonTensor) (*tensor.Tensor, error) {
			var values []T
			if err := json.Unmarshal(t.Values, &values); err != nil {
				return nil, fmt.Errorf("values: %w", err)
			}
			return tensor.Wrap(values, t.Shape...)
		},
		encode: func(t *tensor.Tensor) ([]byte, error) { return json.Marshal(append([]T{}, tensor.Data[T](t)...)) },
	}
}

func decodeTensors(r io.Reader, specs []tfir.TensorSpec) (tfir.Tensors, error) {
	var request map[string]jsonTensor
	if err := json.NewDecoder(r).Decode(&request); err != nil {
		return nil, err
	}
	inputs := tfir.Tensors{}
	for name, given := range request {
		i := slices.IndexFunc(specs, func(spec tfir.TensorSpec) bool { return spec.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no input %q", name)
		}
		codec, err := codecFor(specs[i].DType)
		if err == nil {
			inputs[name], err = codec.decode(given)
		}
		if err != nil {
			return nil, fmt.Errorf("input %q: %w", name, err)
		}
	}
	return inputs, nil
}

func encodeTensors(outputs tfir.Tensors) ([]byte, error) {
	response := map[string]jsonTensor{}
	for name, t := range outputs {
		var values []byte
		codec, err := codecFor(t.DType())
		if err == nil {
			values, err = codec.encode(t)
		}
		if err != nil {
			return nil, fmt.Errorf("output %q: %w", name, err)
		}
		response[name] = jsonTensor{append([]int{}, t.Shape()...), values}
	}
	return json.Marshal(response)
}

func codecFor(dtype tensor.DType) (codec, error) {
	c, ok := codecs[dtype]
	if !ok {
		return codec{}, fmt.Errorf("this server has no JSON for %v", dtype)
	}
	return c, nil
}
