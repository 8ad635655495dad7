// Package protoint reads protocol buffers whose fields are integers or lists of them,
// as are those that TensorFlow keeps in string attributes.
package protoint

import "google.golang.org/protobuf/encoding/protowire"

// Fields holds the integers of a message by their fields' numbers.
type Fields map[protowire.Number][]int

// Read decodes a message.
func Read(message string) (Fields, error) {
	fields := Fields{}
	for rest := []byte(message); len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		packed := rest[protowire.SizeTag(number):size]
		if rest = rest[size:]; kind == protowire.BytesType {
			packed, _ = protowire.ConsumeBytes(packed)
		}
		for value, n := protowire.ConsumeVarint(packed); n > 0; value, n = protowire.ConsumeVarint(packed) {
			fields[number], packed = append(fields[number], int(value)), packed[n:]
		}
	}
	return fields, nil
}

// One returns a field that is no list.
func (f Fields) One(number protowire.Number) int {
	if values := f[number]; len(values) > 0 {
		return values[len(values)-1]
	}
	return 0
}
