package modelfile

import (
	"bytes"
	"cmp"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfir/tfir/internal/hostmemory"
)

// About what the parts of a protocol buffer take once they are decoded, from as little as one or two bytes.
const bytesPerMessage, bytesPerField, bytesPerNumber, bytesPerLetter = 256, 48, 16, 16

// Unmarshal is [proto.Unmarshal] after [CheckMessage].
func Unmarshal(data []byte, into proto.Message) error {
	if err := CheckMessage(data, into); err != nil {
		return err
	}
	return proto.Unmarshal(data, into)
}

// CheckMessage refuses an encoded message that would not fit in memory. It leaves damage to the decoder.
func CheckMessage(data []byte, like proto.Message) error {
	if int64(len(data))*bytesPerMessage <= hostmemory.Budget() {
		return nil
	}
	meter := hostmemory.NewMeter()
	return weigh(&meter, data, like.ProtoReflect().Descriptor(), protowire.DefaultRecursionLimit)
}

func weigh(meter *hostmemory.Meter, data []byte, message protoreflect.MessageDescriptor, depth int) (err error) {
	for err == nil && len(data) > 0 && depth > 0 {
		number, kind, tag := protowire.ConsumeTag(data)
		if tag < 0 {
			break
		}
		size := protowire.ConsumeFieldValue(number, kind, data[tag:])
		if size < 0 {
			break
		}
		var content []byte
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(data[tag:])
		}
		switch field := message.Fields().ByNumber(number); {
		case field == nil:
		case field.Message() != nil:
			if err = meter.Spend(bytesPerMessage); err == nil {
				err = weigh(meter, content, field.Message(), depth-1)
			}
		case field.Kind() == protoreflect.StringKind:
			err = cmp.Or(meter.Spend(bytesPerField), meter.SpendString(len(content)))
		case field.Kind() == protoreflect.BytesKind:
			err = meter.Spend(bytesPerField)
		case field.Kind() == protoreflect.FloatKind, field.Kind() == protoreflect.DoubleKind:
			err = meter.Spend(bytesPerNumber)
		default: // numbers that may be packed into a byte each
			err = meter.Spend(bytesPerNumber * int64(max(len(content), 1)))
		}
		data = data[tag+size:]
	}
	return err
}

// CheckMessageText is [CheckMessage] for the text format. Counting within strings too does little harm.
// All of the text may be one string.
func CheckMessageText(text []byte) error {
	count := func(a, b byte) int64 { return int64(bytes.Count(text, []byte{a}) + bytes.Count(text, []byte{b})) }
	meter := hostmemory.NewMeter()
	return meter.Spend(bytesPerLetter*int64(len(text)) + bytesPerMessage*count('{', '<') + bytesPerField*count(':', ','))
}
