package fault_test

import (
	"context"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/fault"
)

func TestTheFirstKindStays(t *testing.T) {
	inner := fault.Errorf(fault.ErrLimit, "reading: %w", fs.ErrNotExist)
	err := fault.Mark(fault.ErrBadModel, fmt.Errorf("model: %w", inner))
	require.EqualError(t, err, "model: reading: file does not exist")
	require.ErrorIs(t, err, fault.ErrLimit)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NotErrorIs(t, err, fault.ErrBadModel)

	require.NoError(t, fault.Mark(fault.ErrRun, nil))
	assert.Equal(t, context.Canceled, fault.Mark(fault.ErrRun, context.Canceled))
}

func TestRecover(t *testing.T) {
	raise := func(cause any) (err error) {
		defer fault.Recover(&err, "the test")
		panic(cause)
	}
	var caught *fault.PanicError
	require.ErrorAs(t, raise(7), &caught)
	require.EqualError(t, caught, "the test panicked: 7")
	assert.Equal(t, 7, caught.Value)
	assert.Contains(t, string(caught.Stack), "TestRecover")

	refusal := fault.Errorf(fault.ErrLimit, "too large")
	assert.Same(t, refusal, raise(refusal))
}
