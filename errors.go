package tfir

import (
	"fmt"
	"strings"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/tf/legalize"
)

// The kinds of error, as package [fault] describes them.
var (
	ErrBadModel    = fault.ErrBadModel
	ErrUnsupported = fault.ErrUnsupported
	ErrBadInput    = fault.ErrBadInput
	ErrLimit       = fault.ErrLimit
	ErrRun         = fault.ErrRun
)

// blameModel, when it is deferred, makes an error that has no kind yet an [ErrBadModel].
func blameModel(err *error) { *err = fault.Mark(ErrBadModel, *err) }

// MismatchError says that a tensor given to a run does not fit the signature: its
// name is unknown, it is missing, or it has the wrong dtype or shape.
type MismatchError struct {
	// Name is the input's or output's.
	Name    string
	message string
}

// Error says what was given, and what the signature wants.
func (e *MismatchError) Error() string { return e.message }

// Is makes the error an [ErrBadInput].
func (e *MismatchError) Is(target error) bool { return target == ErrBadInput }

// UnsupportedError lists all the ops that keep a signature from running.
type UnsupportedError struct {
	Signature string
	// Ops has each kind once, sorted by name.
	Ops []legalize.UnsupportedOp
}

// Error gives each op a line.
func (e *UnsupportedError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "signature %q has unsupported ops:", e.Signature)
	for _, op := range e.Ops {
		fmt.Fprintf(&text, "\n  %v", op)
	}
	return text.String()
}

// Is makes the error an [ErrUnsupported].
func (e *UnsupportedError) Is(target error) bool { return target == ErrUnsupported }
