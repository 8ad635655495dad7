package load

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfir/tfir/tf/internal/pb"
)

// Much of a SavedModel is functions that no signature reaches, such as those that save,
// restore and train it. So a function is decoded only when it is asked for. Until then it has
// its name, and holds all its bytes as unknown fields.

// library is a graph's functions by name.
type library map[string]*pb.Function

func newLibrary(def *pb.Graph) library {
	l := library{}
	for _, fn := range def.GetLibrary().GetFunction() {
		l[fn.GetSignature().GetName()] = fn
	}
	return l
}

func (l library) has(name string) bool { return l[name] != nil }

// function returns the named function, decoded.
func (l library) function(name string) (*pb.Function, error) {
	fn := l[name]
	if fn == nil {
		return nil, fmt.Errorf("there is no function %q", name)
	}
	if encoded := fn.ProtoReflect().GetUnknown(); len(encoded) > 0 {
		fn = &pb.Function{}
		if err := decoder.Unmarshal(encoded, fn); err != nil {
			return nil, fmt.Errorf("function %q is damaged: %w", name, err)
		}
		l[name] = fn
	}
	return fn, nil
}

var decoder = proto.UnmarshalOptions{DiscardUnknown: true, Merge: true}

// towardNames is, for each message on the way to the names of functions, the field that leads there.
var towardNames = map[protoreflect.Name]protoreflect.Name{
	"SavedModel": "meta_graphs", "MetaGraph": "graph_def", "Graph": "library", "Library": "function",
	"Function": "signature", "OpDef": "name",
}

// decodeLazily decodes a SavedModel or a graph, but for its functions.
func decodeLazily(data []byte, into protoreflect.Message) error {
	message := into.Descriptor()
	next, isFunction := message.Fields().ByName(towardNames[message.Name()]), message.Name() == "Function"
	if isFunction {
		into.SetUnknown(data)
	}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		field := data[:size]
		data = data[size:]

		var err error
		switch leads := number == next.Number() && kind == protowire.BytesType; {
		case leads && next.Message() != nil:
			_, _, tag := protowire.ConsumeTag(field)
			content, _ := protowire.ConsumeBytes(field[tag:])
			inner := into.Mutable(next)
			if next.IsList() {
				inner = inner.List().AppendMutable()
			}
			err = decodeLazily(content, inner.Message())
		case leads || !isFunction && message.Name() != "OpDef":
			err = decoder.Unmarshal(field, into.Interface())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
