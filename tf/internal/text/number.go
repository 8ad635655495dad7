package text

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

// Format is a conversion of C's printf.
type Format struct {
	Flag             string // one of " +-0#", or none
	Width, Precision int    // negative if not given
	Verb             byte   // for floats: f, e or g
}

func (f Format) spec(precision int, verb byte) string {
	spec := "%" + f.Flag
	if f.Width > 0 {
		spec += strconv.Itoa(f.Width)
	}
	if precision >= 0 {
		spec += "." + strconv.Itoa(precision)
	}
	return spec + string(verb)
}

// Strings returns each element of x as text.
func (f Format) Strings(x *tensor.Tensor) []string {
	switch dtype := x.DType(); {
	case dtype == tensor.Bool:
		return Map(tensor.Data[bool](x), strconv.FormatBool)
	case dtype == tensor.String:
		return Map(tensor.Data[string](x), f.pad)
	case dtype.IsComplex():
		float := f.floats()
		return Map(tensor.Data[complex128](kernel.Convert(x, tensor.C128)), func(z complex128) string {
			return "(" + float(real(z)) + "," + float(imag(z)) + ")"
		})
	case dtype.IsFloat():
		return Map(tensor.Data[float64](kernel.Convert(x, tensor.F64)), f.floats())
	case dtype.IsUnsigned():
		f.Flag = strings.Trim(f.Flag, "+ ")
		return Map(tensor.Data[uint64](kernel.Convert(x, tensor.U64)), printer[uint64](f.spec(-1, 'd')))
	case f.Flag == "" && f.Width <= 0:
		return Map(kernel.Indices(x), func(v int64) string { return strconv.FormatInt(v, 10) })
	}
	return Map(kernel.Indices(x), printer[int64](f.spec(-1, 'd')))
}

func printer[T any](spec string) func(T) string {
	return func(v T) string { return fmt.Sprintf(spec, v) }
}

// pad fills s up to the width, in bytes, with spaces.
func (f Format) pad(s string) string {
	fill := strings.Repeat(" ", max(f.Width-len(s), 0))
	if f.Flag == "-" {
		return s + fill
	}
	return fill + s
}

func (f Format) floats() func(float64) string {
	precision := f.Precision
	if precision < 0 {
		precision = 6
	}
	finite := printer[float64](f.spec(precision, f.Verb))
	return func(x float64) string {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			return finite(x)
		}
		sign, word := strings.Trim(f.Flag, "-0#"), "inf"
		if math.Signbit(x) {
			sign = "-"
		}
		if math.IsNaN(x) {
			word = "nan"
		}
		return f.pad(sign + word)
	}
}

// Parse returns the vector of the numbers that the strings spell, with white space around
// them or not. A float that is too large is infinite; an integer is an error.
func Parse(t kernel.Threads, all []string, dtype tensor.DType) (*tensor.Tensor, error) {
	switch bits := dtype.Bits(); {
	case dtype.IsSigned():
		return parse(t, all, dtype, func(s string) (int64, error) { return strconv.ParseInt(s, 10, bits) })
	case dtype.IsUnsigned():
		return parse(t, all, dtype, func(s string) (uint64, error) { return strconv.ParseUint(strings.TrimPrefix(s, "+"), 10, bits) })
	}
	return parse(t, all, dtype, func(s string) (float64, error) {
		if (strings.Contains(s, "x") || strings.Contains(s, "X")) && !strings.ContainsAny(s, "pP") {
			s += "p0" // Go wants an exponent after hexadecimal digits
		}
		x, err := strconv.ParseFloat(s, dtype.Bits())
		if errors.Is(err, strconv.ErrRange) {
			return x, nil
		}
		return x, err
	})
}

func parse[T int64 | uint64 | float64](t kernel.Threads, all []string, dtype tensor.DType, f func(string) (T, error)) (*tensor.Tensor, error) {
	const cyclesPerNumber = 150
	number := func(s string) (T, bool) {
		v, err := f(Strip(s))
		return v, err == nil && !strings.Contains(s, "_")
	}
	wide := t.NewResult(tensor.DTypeOf[T](), len(all))
	numbers, failed := tensor.Data[T](wide), atomic.Bool{}
	t.Each(len(all), cyclesPerNumber*float64(len(all)), func(first, end int) {
		for i := first; i < end; i++ {
			var ok bool
			if numbers[i], ok = number(all[i]); !ok {
				failed.Store(true)
				return
			}
		}
	})
	for i := 0; failed.Load(); i++ {
		if _, ok := number(all[i]); !ok {
			return nil, fmt.Errorf("%.100q is not a number of type %v", all[i], dtype)
		}
	}
	return t.Convert(wide, dtype), nil
}

// Fields appends the fields of one record of comma-separated values. It is not package csv,
// because the quotes are optional, a line break is an error and an empty record has no fields.
func Fields(fields []string, record string, delimiter byte, quotes bool) ([]string, error) {
	forbidden := "\r\n"
	if quotes {
		forbidden += `"`
	}
	for more := record != ""; more; {
		var field string
		if quotes && strings.HasPrefix(record, `"`) {
			end := closingQuote(record)
			if end < 0 || end+1 < len(record) && record[end+1] != delimiter {
				return nil, errors.New("a quoted field must end with a quote, and have those inside it doubled")
			}
			field, record = strings.ReplaceAll(record[1:end], `""`, `"`), record[end+1:]
		} else {
			end := strings.IndexByte(record, delimiter)
			if end < 0 {
				end = len(record)
			}
			if field, record = record[:end], record[end:]; strings.ContainsAny(field, forbidden) {
				return nil, errors.New("a field that is not quoted must not hold quotes or line breaks")
			}
		}
		if fields, more = append(fields, field), record != ""; more {
			record = record[1:]
		}
	}
	return fields, nil
}

// closingQuote returns the position of the quote that matches the first byte of s, or -1.
func closingQuote(s string) int {
	for i := 1; i < len(s); i++ {
		if s[i] == '"' {
			if i++; i == len(s) || s[i] != '"' {
				return i - 1
			}
		}
	}
	return -1
}
