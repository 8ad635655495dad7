package bytecode_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/bytecode"
)

// Package vhlo tests real files. These are made by hand, for what no producer writes.

// numbers encodes each in the longest form.
func numbers(values ...int) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(append(data, 0), uint64(v))
	}
	return data
}

func section(id byte, data []byte) []byte { return slices.Concat([]byte{id}, numbers(len(data)), data) }

// file returns a file of version 0. Attribute 0 is the unknown location, and attribute 1
// the string "module"; the given ones follow. Op 0 is builtin.module.
func file(attrs, types [][]byte, ops []byte, more ...byte) []byte {
	attrs = append([][]byte{numbers(15), numbers(2, 1)}, attrs...)
	entries := slices.Concat(attrs, types)
	offsets := numbers(len(attrs), len(types), 0, len(entries))
	for _, entry := range entries {
		offsets = append(offsets, numbers(len(entry)<<1|1)...)
	}
	return slices.Concat([]byte("ML\xefR\x01test\x00"),
		section(0, append(numbers(2, 7, 8), "builtin\x00module\x00"...)), section(1, numbers(1, 0, 0, 1, 1)),
		section(2, slices.Concat(entries...)), section(3, offsets), section(4, ops), more)
}

// moduleWith returns the ops for an empty module that has the given dictionary.
func moduleWith(dict int) []byte {
	return slices.Concat(numbers(2, 0), []byte{0x11}, numbers(0, dict, 2, 1, 0, 0))
}

// holding returns a file whose module has the last of the attributes.
func holding(attrs, types [][]byte, more ...byte) []byte {
	return file(append(attrs, numbers(1, 1, 1, len(attrs)+1)), types, moduleWith(len(attrs)+2), more...)
}

func TestResource(t *testing.T) {
	types := [][]byte{numbers(0, 8<<2), numbers(13, 1, 3<<1, 0)}
	blob := append(numbers(1, 3), 1, 2, 0xff)
	resources := append(section(5, blob), section(6, append(numbers(0, 0, 1, 1, len(blob)), 0))...)
	data := holding([][]byte{numbers(16, 1, 0)}, types, resources...)
	module, err := bytecode.Read(data, nil)
	require.NoError(t, err)
	assert.Equal(t, "dense<[1, 2, -1]> : tensor<3xi8>", ir.AttrString(module.Attr("module")))
	assert.Equal(t, "test", bytecode.Producer(data))
}

func TestLimits(t *testing.T) {
	var chain, doubling [][]byte
	for i := range 2000 {
		chain = append(chain, numbers(0, 1, i+1))
	}
	tuples := [][]byte{numbers(1)}
	for i := range 100 {
		doubling, tuples = append(doubling, numbers(0, 2, i+1, i+1)), append(tuples, numbers(15, 2, i, i))
	}
	nested := slices.Repeat(slices.Concat(numbers(2, 0), []byte{0x10}, numbers(0, 2, 1, 0)), 2000)

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a list in itself":  {holding([][]byte{numbers(0, 1, 2)}, nil), "contain themselves"},
		"deep lists":        {holding(chain, nil), "nest more than"},
		"deep regions":      {file(nil, nil, nested), "regions nest"},
		"doubling lists":    {holding(doubling, nil), "many times"},
		"doubling tuples":   {holding([][]byte{numbers(6, 100)}, tuples), "many times"},
		"a very long list":  {holding([][]byte{numbers(0, 1<<30)}, nil), "cannot fit"},
		"a missing operand": {file(nil, nil, slices.Concat(numbers(2, 0), []byte{0x04}, numbers(0, 1, 5))), "no value 5"},
	} {
		_, err := bytecode.Read(c.data, nil)
		require.NotEqual(t, errors.Is(err, fault.ErrLimit), errors.Is(err, bytecode.ErrDamaged), name)
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestNewerFormat(t *testing.T) {
	_, err := bytecode.Read([]byte("ML\xefR\x0fnew\x00"), nil)
	var unknown *bytecode.UnknownError
	require.ErrorAs(t, err, &unknown)
	assert.Contains(t, unknown.What, "version 7")
}
