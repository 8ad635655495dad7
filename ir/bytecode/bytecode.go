// Package bytecode reads MLIR's binary format, in its versions 0 to 6.
//
// The format leaves the encoding of attributes, types and ops' properties to each
// dialect, so the caller supplies a [Dialect] for each but builtin and func.
//
// Any input is safe to read. No count is believed unless the bytes for it are there,
// nesting is limited, and so is how far shared attributes and types may expand.
package bytecode

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
)

const magic = "ML\xefR"

// The versions of the format, by what each added.
const (
	dialectVersions = iota + 1
	regionSections
	useListOrders
	optionalArgumentLocations
	properties
	newestVersion // segment sizes among the properties
)

// Dialect says how the parts of one dialect are encoded. Any field may be nil.
type Dialect struct {
	// Attr and Type read what follows the code that tells their kinds apart. They
	// return nil for a code that they do not know.
	Attr func(d *Decoder, code uint64) ir.Attribute
	Type func(d *Decoder, code uint64) *ir.Type
	// Properties has the names of each op's properties, in their sorted order. That
	// of an optional one ends in a question mark. Op names have no prefix here.
	Properties map[string][]string
	// NewOp stands in for [ir.NewOp]. The regions are still empty.
	NewOp func(s *ir.State) (ir.Op, error)
}

// UnknownError says that a file holds something that this reader does not know, as a
// sound file from a newer producer may.
type UnknownError struct{ What string }

// Error names what is not known.
func (e *UnknownError) Error() string { return e.What + " is not known" }

// ErrDamaged is in the chain of the error for a file that breaks the format.
var ErrDamaged = errors.New("the bytecode is truncated or damaged")

// Is reports whether data begins as MLIR bytecode does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Producer returns what wrote data, such as "StableHLO_v1.8.0", or "" if it does not say.
func Producer(data []byte) (producer string) {
	_ = attempt(func() { _, producer = (&cursor{data: data}).header() })
	return producer
}

// Read returns the module in data, not yet verified. Its constants may share the memory
// of data, which must not change afterwards.
func Read(data []byte, dialects map[string]Dialect) (*ir.ModuleOp, error) {
	var module *ir.ModuleOp
	if err := attempt(func() { module = readFile(data, dialects) }); err != nil {
		return nil, err
	}
	return module, nil
}

// failure carries an error, as a panic, up to [attempt].
type failure struct{ err error }

func attempt(read func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = fault.Mark(fault.ErrBadModel, r.err)
		default:
			panic(r)
		}
	}()
	read()
	return nil
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// refuse ends the reading of a file that is past a limit.
func refuse(format string, args ...any) { check(fault.Errorf(fault.ErrLimit, format, args...)) }

func unknown(format string, args ...any) {
	check(fault.Mark(fault.ErrUnsupported, &UnknownError{fmt.Sprintf(format, args...)}))
}
