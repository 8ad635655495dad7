package load

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
)

// In MLIR text, TensorFlow writes a constant of a quantized type as the text of its
// message in hexadecimal: #tf_type<tensor_proto : "0x7466..."> : tensor<2x!tf_type.qint8>.
var _ = ir.DefineAttr("tf_type.tensor_proto", func(p *ir.Parser) ir.Attribute {
	p.Expect(":")
	value, err := decodeTensorProto(p.Quoted())
	if err != nil {
		p.Errorf("tensor_proto: %w", err)
	}
	return value
})

func decodeTensorProto(digits string) (*ir.DenseAttr, error) {
	decoded, err := hex.DecodeString(strings.TrimPrefix(digits, "0x"))
	if err != nil {
		return nil, err
	}
	text, ok := bytes.CutPrefix(decoded, []byte("tftensor$"))
	if !ok {
		return nil, errors.New("it does not hold a tensor")
	}
	if err := modelfile.CheckMessageText(text); err != nil {
		return nil, err
	}
	var message pb.Tensor
	if err := prototext.Unmarshal(text, &message); err != nil {
		return nil, err
	}
	return new(constants).convert(&message)
}
