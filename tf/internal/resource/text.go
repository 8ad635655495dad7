package resource

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfir/tfir/tensor"
)

// The parts of a line that are not fields, as TensorFlow numbers them.
const (
	wholeLine  = -2
	lineNumber = -1
)

// TextFormat says how the lines of a file become a table's entries.
type TextFormat struct {
	// Key and Value are the number of a field, -1 for the line's number or -2 for all of it.
	Key, Value int
	Delimiter  string
	// Lines is how many to read, or -1 for all.
	Lines int
	// Offset is added to the lines' numbers.
	Offset int
}

// ImportText is [Table.Import] of the [TextFormat.Entries] of a vocabulary file.
func (t *Table) ImportText(env Env, text string, format TextFormat) error {
	const perLine = 64 // bytes of its text, key and value
	size := int64(len(text)) + perLine*int64(strings.Count(text, "\n"))
	if err := cmp.Or(env.Announce(size), env.Reserve(size)); err != nil {
		return err
	}
	keys, values, err := format.Entries(text, t.Key, t.Value)
	if err != nil {
		return err
	}
	return t.Import(env, keys, values)
}

// Entries returns a key and a value for each line of a vocabulary file. As in TensorFlow,
// carriage returns are dropped and an empty line is an error.
func (f TextFormat) Entries(text string, key, value tensor.DType) (keys, values *tensor.Tensor, err error) {
	if len(f.Delimiter) != 1 || min(f.Key, f.Value) < wholeLine {
		return nil, nil, fmt.Errorf("delimiter %q and columns %d and %d do not describe a line", f.Delimiter, f.Key, f.Value)
	}
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "")) {
		if len(lines) == f.Lines {
			break
		}
		if lines = append(lines, strings.TrimSuffix(line, "\n")); line == "\n" {
			return nil, nil, fmt.Errorf("line %d is empty", len(lines))
		}
	}
	if len(lines) < f.Lines {
		return nil, nil, fmt.Errorf("it has %d lines, want %d", len(lines), f.Lines)
	}
	if keys, err = f.column(lines, f.Key, key); err == nil {
		values, err = f.column(lines, f.Value, value)
	}
	return keys, values, err
}

func (f TextFormat) column(lines []string, part int, dtype tensor.DType) (*tensor.Tensor, error) {
	column := tensor.Zeros(dtype, len(lines))
	for i, text := range lines {
		switch part {
		case wholeLine:
		case lineNumber:
			text = strconv.Itoa(i + f.Offset)
		default:
			fields := strings.Split(text, f.Delimiter)
			if part >= len(fields) {
				return nil, fmt.Errorf("line %d has %d columns, and so no column %d", i+1, len(fields), part)
			}
			text = fields[part]
		}
		if err := parseInto(column, i, text); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return column, nil
}

func parseInto(column *tensor.Tensor, i int, text string) error {
	switch dtype := column.DType(); {
	case dtype == tensor.String:
		tensor.Data[string](column)[i] = text
		return nil
	case dtype.IsSigned():
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, dtype.Bits())
		column.SetBitsAt(i, uint64(n))
		return err
	case dtype.IsFloat():
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		column.SetBitsAt(i, dtype.FloatBits(x))
		return err
	}
	return errors.New("only strings and real numbers can be read from text")
}
