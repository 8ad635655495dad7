package ir

import (
	"errors"
	"fmt"
	"strconv"
)

// Location says where an op came from. It is one of [*FileLoc], [*NameLoc],
// [*CallSiteLoc] and [*FusedLoc], or nil when that is unknown.
type Location interface {
	// String returns the short form that messages begin with.
	String() string
	isLocation()
}

// FileLoc is a position in a file. Column is 0 when only the line is known.
type FileLoc struct {
	File         string
	Line, Column int
}

// NameLoc is a name, such as a TensorFlow node's, with an optional position.
type NameLoc struct {
	Name  string
	Child Location
}

// CallSiteLoc is a place in a callee together with the call that reached it.
type CallSiteLoc struct{ Callee, Caller Location }

// FusedLoc stands for several places. Metadata may be nil.
type FusedLoc struct {
	Parts    []Location
	Metadata Attribute
}

func (*FileLoc) isLocation()     {}
func (*NameLoc) isLocation()     {}
func (*CallSiteLoc) isLocation() {}
func (*FusedLoc) isLocation()    {}

// String returns "file:line:column", or "file:line".
func (l *FileLoc) String() string {
	if l.Column == 0 {
		return l.File + ":" + strconv.Itoa(l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// String returns the name, in brackets after the child if there is one.
func (l *NameLoc) String() string {
	if l.Child == nil {
		return l.Name
	}
	return fmt.Sprintf("%v (%s)", l.Child, l.Name)
}

// String returns the callee's location, or else the caller's.
func (l *CallSiteLoc) String() string { return firstKnown(l.Callee, l.Caller) }

// String returns the first part that is known.
func (l *FusedLoc) String() string { return firstKnown(l.Parts...) }

func firstKnown(locations ...Location) string {
	for _, l := range locations {
		if l != nil {
			return l.String()
		}
	}
	return "unknown location"
}

// Place returns op's name and where it is, as in "mhlo.recv at model.mlir:7:3".
func Place(op Op) string {
	if op.Loc() == nil {
		return op.OpName()
	}
	return fmt.Sprintf("%s at %v", op.OpName(), op.Loc())
}

// Error is a fault that belongs to one op.
type Error struct {
	Loc Location // may be nil
	Op  string   // the op's name
	Err error
}

// Error returns "location: op: cause".
func (e *Error) Error() string {
	if e.Loc == nil {
		return fmt.Sprintf("%s: %v", e.Op, e.Err)
	}
	return fmt.Sprintf("%v: %s: %v", e.Loc, e.Op, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [*Error] at op.
func Errorf(op Op, format string, args ...any) error {
	return &Error{op.Loc(), op.OpName(), fmt.Errorf(format, args...)}
}

// Blame returns err as an [*Error] at op, unless it is nil or already names an op.
func Blame(op Op, err error) error {
	if err == nil {
		return nil
	}
	if _, located := errors.AsType[*Error](err); located {
		return err
	}
	return &Error{op.Loc(), op.OpName(), err}
}
