package jax

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/bytecode"
	"github.com/tfir/tfir/mhlo/vhlo"
)

// The fields of the FlatBuffers table Exported that are read.
const (
	platformsField = 9
	moduleField    = 13
	keptArgsField  = 15
)

// HeadSize is how much of a file [IsExported] needs.
const HeadSize = 256

// IsExported reports whether data begins as what jax.export.Exported.serialize writes.
// That has no magic number, so this looks for a root table with the fields that it has.
func IsExported(data []byte) bool {
	b := flatBuffer(data[:min(len(data), HeadSize)])
	return b.offsetOf(moduleField) != 0 && b.offsetOf(platformsField) != 0 && b.offsetOf(keptArgsField) != 0
}

// ReadExported reads what jax.export.Exported.serialize wrote, into a module whose
// @main takes and returns only arrays. JAX leaves out those that nothing uses, so kept
// has each argument's place among the function's flattened ones. The caller must not
// change data afterwards.
func ReadExported(data []byte) (module *ir.ModuleOp, kept []int, err error) {
	b := flatBuffer(data)
	platforms := b.names(platformsField)
	if !bytecode.Is(b.field(moduleField, 1)) || len(platforms) == 0 {
		return nil, nil, errors.New("the serialized jax.export.Exported is truncated or damaged")
	}
	if module, err = vhlo.Read(b.field(moduleField, 1)); err != nil {
		return nil, nil, err
	}
	main, err := Convention{Platforms: platforms}.Bind(module)
	if err != nil {
		return nil, nil, err
	}
	places := b.field(keptArgsField, 2)
	if len(places)/2 != len(main.Args()) {
		return nil, nil, fmt.Errorf("@main takes %d arrays, but %d arguments are kept", len(main.Args()), len(places)/2)
	}
	for ; len(places) > 0; places = places[2:] {
		kept = append(kept, int(binary.LittleEndian.Uint16(places)))
	}
	return module, kept, nil
}

// flatBuffer reads vectors from the root table. What is out of bounds reads as absent.
// FlatBuffers' own library for Go would panic there.
type flatBuffer []byte

func (b flatBuffer) bytes(at, n int64) []byte {
	if at < 0 || at+n > int64(len(b)) {
		return nil
	}
	return b[at : at+n]
}

func (b flatBuffer) number(at, size int64) int64 {
	var word [4]byte
	copy(word[:], b.bytes(at, size))
	return int64(binary.LittleEndian.Uint32(word[:]))
}

// follow returns the position that the offset at another leads to.
func (b flatBuffer) follow(at int64) int64 { return at + b.number(at, 4) }

// offsetOf returns where a field lies in the root table, or 0 if it is absent.
func (b flatBuffer) offsetOf(field int64) int64 {
	table := b.follow(0)
	layout := table - int64(int32(b.number(table, 4)))
	if slot := 4 + 2*field; layout != table && slot < b.number(layout, 2) {
		return b.number(layout+slot, 2)
	}
	return 0
}

// locate returns the position of the vector in a field, or one that is out of bounds.
func (b flatBuffer) locate(field int64) int64 {
	if offset := b.offsetOf(field); offset != 0 {
		return b.follow(b.follow(0) + offset)
	}
	return int64(len(b))
}

func (b flatBuffer) vector(at, itemSize int64) []byte { return b.bytes(at+4, b.number(at, 4)*itemSize) }

func (b flatBuffer) field(field, itemSize int64) []byte { return b.vector(b.locate(field), itemSize) }

// names returns a short vector of short strings.
func (b flatBuffer) names(field int64) (names []string) {
	const maxLen = 64
	at := b.locate(field)
	count := len(b.vector(at, 4)) / 4
	if count > maxLen {
		return nil
	}
	for i := range int64(count) {
		name := b.vector(b.follow(at+4+4*i), 1)
		names = append(names, string(name[:min(len(name), maxLen)]))
	}
	return names
}
