// Package fault has the kinds of tfir's errors, for [errors.Is].
//
// An error of loading or running a model is of exactly one kind, unless it comes from
// the end of a context. It still wraps its cause, such as [io/fs.ErrNotExist].
package fault

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"
)

// The kinds.
var (
	// ErrBadModel is for a file that cannot be read, and a program that is not valid.
	ErrBadModel = errors.New("bad model")
	// ErrUnsupported is for a sound program with an op or a feature that tfir lacks.
	ErrUnsupported = errors.New("unsupported")
	// ErrBadInput is for tensors, names and options that do not fit the model.
	ErrBadInput = errors.New("bad input")
	// ErrLimit is for whatever is too large or nests too deep.
	ErrLimit = errors.New("past a limit")
	// ErrRun is for an op that fails on the shapes or values that it gets, or panics.
	ErrRun = errors.New("failure at run time")
)

var kinds = []error{ErrBadModel, ErrUnsupported, ErrBadInput, ErrLimit, ErrRun, context.Canceled, context.DeadlineExceeded}

// Errorf is [fmt.Errorf] followed by [Mark].
func Errorf(kind error, format string, args ...any) error {
	return Mark(kind, fmt.Errorf(format, args...))
}

// Mark gives err a kind and leaves its text alone. It returns err itself if that is nil,
// has a kind already, or comes from the end of a context.
func Mark(kind, err error) error {
	if err == nil || slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	return &marked{err, kind}
}

type marked struct {
	error
	kind error
}

func (m *marked) Unwrap() error { return m.error }

func (m *marked) Is(target error) bool { return target == m.kind }
