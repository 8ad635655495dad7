// Package text holds the loops of the string ops. A string is bytes, and is taken as
// UTF-8 only where a function says so.
package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/exp/slices"
)

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// TryMap is [Map] for a function that may fail.
func TryMap[T, U any](items []T, f func(T) (U, error)) (out []U, err error) {
	out = make([]U, len(items))
	for i, item := range items {
		if out[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return out, nil
}

const spaces = " \t\n\v\f\r"

// Strip removes ASCII white space from both ends.
func Strip(s string) string {
	if s != "" && s[0] > ' ' && s[len(s)-1] > ' ' {
		return s
	}
	return strings.Trim(s, spaces)
}

// Lower changes the case of ASCII letters alone.
func Lower(all []string) []string { return flipCase(all, 'A') }

// Upper changes the case of ASCII letters alone.
func Upper(all []string) []string { return flipCase(all, 'a') }

// flipCase returns pieces of one string.
func flipCase(all []string, first byte) []string {
	joined := make([]byte, 0, TotalLength(all))
	return Map(all, func(s string) string {
		joined = append(joined, s...)
		piece := joined[len(joined)-len(s):]
		for i, c := range piece {
			if c-first < 26 {
				c ^= 'a' - 'A'
			}
			piece[i] = c
		}
		return unsafe.String(unsafe.SliceData(piece), len(piece))
	})
}

// TotalLength returns the bytes of all the strings.
func TotalLength(all []string) (n int) {
	for _, s := range all {
		n += len(s)
	}
	return n
}

// Longest returns the bytes of the longest string.
func Longest(all []string) (n int) {
	for _, s := range all {
		n = max(n, len(s))
	}
	return n
}

// Length returns the number of bytes in s or, with chars, of those that begin a UTF-8 character.
func Length(s string, chars bool) int {
	n := len(s)
	for i := 0; chars && i < len(s); i++ {
		if !utf8.RuneStart(s[i]) {
			n--
		}
	}
	return n
}

// Substr returns n bytes or characters of s from pos on, or all the rest if there are fewer. A
// negative pos counts from the end. As in TensorFlow, a negative n means all bytes, but no characters.
func Substr(s string, pos, n int64, chars bool) (string, error) {
	size := int64(Length(s, chars))
	if pos < -size || pos > size {
		return "", fmt.Errorf("position %d is out of range for a string of length %d", pos, size)
	}
	if pos < 0 {
		pos += size
	}
	if n < 0 && !chars || n > size-pos {
		n = size - pos
	}
	if !chars {
		return s[pos : pos+n], nil
	}
	s = s[skipChars(s, pos):]
	return s[:skipChars(s, n)], nil
}

// skipChars returns the number of bytes in the first n characters.
func skipChars(s string, n int64) int {
	i := 0
	for ; n > 0 && i < len(s); n-- {
		for i++; i < len(s) && !utf8.RuneStart(s[i]); {
			i++
		}
	}
	return i
}

// Splitter appends the parts of s to a list.
type Splitter func(parts []string, s string) []string

// SplitAll returns the parts of all the strings, and the splits that tell those of each apart.
func SplitAll(all []string, split Splitter) (parts []string, splits []int64) {
	const sampled, usualPartLen, mostGuessed = 32, 5, 1 << 16
	guess := min(len(all), sampled) + TotalLength(all[:min(len(all), sampled)])/usualPartLen
	splits, parts = make([]int64, len(all)+1), make([]string, 0, min(guess, mostGuessed))
	for i, s := range all {
		if i == sampled { // growing in small steps would copy the parts many times
			parts = slices.Grow(parts, min(len(parts)*(len(all)/i), TotalLength(all)))
		}
		parts = split(parts, s)
		splits[i+1] = int64(len(parts))
	}
	return parts, splits
}

type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// span returns the length of the prefix of s whose bytes are in the set, or are not.
func (set *byteSet) span(s string, in bool) int {
	i := 0
	for i < len(s) && set[s[i]] == in {
		i++
	}
	return i
}

// AtBytes splits at each of the delimiters or, if there are none, into single bytes. An
// empty string has no parts.
func AtBytes(delimiters string, skipEmpty bool) Splitter {
	set := setOf(delimiters)
	return func(parts []string, s string) []string {
		if delimiters == "" || s == "" {
			for i := range len(s) {
				parts = append(parts, s[i:i+1])
			}
			return parts
		}
		for {
			n := set.span(s, false)
			if n > 0 || !skipEmpty {
				parts = append(parts, s[:n])
			}
			if n == len(s) {
				return parts
			}
			s = s[n+1:]
		}
	}
}

// AtSeparator splits as Python's bytes.split does: at runs of white space if the separator
// is empty, and at most limit times unless that is negative.
func AtSeparator(separator string, limit int) Splitter {
	if separator != "" || limit == 0 {
		return func(parts []string, s string) []string {
			for made := 0; limit < 0 || made < limit; made++ {
				part, rest, found := strings.Cut(s, separator)
				if !found {
					break
				}
				parts, s = append(parts, part), rest
			}
			return append(parts, s)
		}
	}
	space := setOf(spaces)
	return func(parts []string, s string) []string {
		for made := 0; ; made++ {
			s = s[space.span(s, true):]
			if made == limit {
				return append(parts, s) // even an empty rest, as in TensorFlow
			}
			if s == "" {
				return parts
			}
			n := space.span(s, false)
			parts, s = append(parts, s[:n]), s[n:]
		}
	}
}

// NGrams joins runs of words.
type NGrams struct {
	Widths                       []int
	Separator, LeftPad, RightPad string
	PadWidth                     int  // words at each end, at most a width less one; if negative, that many
	KeepShort                    bool // a row too short for any width gives one n-gram of all its words
}

// Of returns the n-grams of each row of words, width by width, and their splits.
func (g NGrams) Of(words []string, splits []int64) (grams []string, gramSplits []int64) {
	gramSplits = make([]int64, len(splits))
	grams = make([]string, 0, len(words)*len(g.Widths))
	for r := 1; r < len(splits); r++ {
		row := words[splits[r-1]:splits[r]]
		for _, width := range g.Widths {
			pad := width - 1
			if g.PadWidth >= 0 {
				pad = min(pad, g.PadWidth)
			}
			grams = g.appendRuns(grams, row, width, pad)
		}
		if g.KeepShort && len(row) > 0 && int64(len(grams)) == gramSplits[r-1] {
			pad := max(g.PadWidth, 0)
			grams = g.appendRuns(grams, row, len(row)+2*pad, pad)
		}
		gramSplits[r] = int64(len(grams))
	}
	return grams, gramSplits
}

// appendRuns joins the padded row once, so that each n-gram is a piece of one string.
func (g NGrams) appendRuns(grams, row []string, width, pad int) []string {
	n := len(row) + 2*pad
	if n < width {
		return grams
	}
	var joined strings.Builder
	joined.Grow(TotalLength(row) + n*len(g.Separator))
	starts := make([]int, n+1)
	for i := range n {
		switch {
		case i < pad:
			joined.WriteString(g.LeftPad)
		case i < pad+len(row):
			joined.WriteString(row[i-pad])
		default:
			joined.WriteString(g.RightPad)
		}
		joined.WriteString(g.Separator)
		starts[i+1] = joined.Len()
	}
	for i := range n - width + 1 {
		grams = append(grams, joined.String()[starts[i]:starts[i+width]-len(g.Separator)])
	}
	return grams
}
