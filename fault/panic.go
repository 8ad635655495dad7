package fault

import (
	"fmt"
	"runtime/debug"
)

// PanicError is a panic that was turned into an error. It is a bug in the op, pass or
// handler that Stack shows.
type PanicError struct {
	Value any
	Stack []byte
	what  string
}

// Error says what panicked and with which value, and leaves out the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("%s panicked: %v", e.what, e.Value) }

// Unwrap returns the value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Recover, when it is deferred, sets *err to a [*PanicError] if there is a panic. The
// message says what panicked, as in "the op".
//
// A function that has no error to return, such as tensor.Zeros, refuses a size by
// panicking with an [ErrLimit]. That is no bug, and becomes *err as it is.
func Recover(err *error, what string) {
	cause := recover()
	if refusal, ok := cause.(*marked); ok && refusal.kind == ErrLimit { //nolint:errorlint // a kind is never wrapped here
		*err = refusal
	} else if cause != nil {
		*err = &PanicError{cause, debug.Stack(), what}
	}
}
