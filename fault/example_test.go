package fault_test

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/tfir/tfir/fault"
)

// An op or a handler of your own says whose fault an error is, and keeps its cause.
func ExampleErrorf() {
	err := fault.Errorf(fault.ErrBadModel, "vocabulary: %w", fs.ErrNotExist)
	fmt.Println(err)
	fmt.Println(errors.Is(err, fault.ErrBadModel), errors.Is(err, fs.ErrNotExist), errors.Is(err, fault.ErrBadInput))
	// Output:
	// vocabulary: file does not exist
	// true true false
}
