package bytecode

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/tfir/tfir/internal/hostmemory"
)

// cursor reads the format's primitives from a part of the file.
type cursor struct {
	data  []byte // from the start of the file, which alignment counts from, to the end of the part
	pos   int
	meter *hostmemory.Meter // of the whole file
}

// Failf ends the reading with [ErrDamaged].
func (c *cursor) Failf(format string, args ...any) {
	check(fmt.Errorf("%w: at byte %d, %s", ErrDamaged, c.pos, fmt.Sprintf(format, args...)))
}

func (c *cursor) left() int { return len(c.data) - c.pos }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(c.left()) {
		c.Failf("%d bytes are needed and %d are left", n, c.left())
	}
	c.pos += int(n)
	return c.data[c.pos-int(n) : c.pos]
}

// part returns a cursor for the next n bytes, and moves past them.
func (c *cursor) part(n uint64) cursor {
	start := c.pos
	c.take(n)
	return cursor{c.data[:c.pos], start, c.meter}
}

// Byte reads one byte.
func (c *cursor) Byte() byte { return c.take(1)[0] }

// Uint reads a number whose first byte tells, by its trailing zeros, how many follow.
func (c *cursor) Uint() uint64 {
	first := c.Byte()
	if first == 0 {
		return binary.LittleEndian.Uint64(c.take(8))
	}
	more, word := bits.TrailingZeros8(first), [8]byte{first}
	copy(word[1:], c.take(uint64(more)))
	return binary.LittleEndian.Uint64(word[:]) >> (more + 1)
}

// Int reads a signed number.
func (c *cursor) Int() int64 {
	zigzag := c.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Flagged reads a number and the flag in its lowest bit.
func (c *cursor) Flagged() (uint64, bool) {
	n := c.Uint()
	return n >> 1, n&1 != 0
}

// Blob reads a size and that many bytes, which are the file's own.
func (c *cursor) Blob() []byte { return c.take(c.Uint()) }

// count reads the number of things that follow, each of at least a byte.
func (c *cursor) count() int { return c.bounded(c.Uint()) }

func (c *cursor) bounded(n uint64) int {
	if n > uint64(c.left()) {
		c.Failf("%d items cannot fit in %d bytes", n, c.left())
	}
	check(c.meter.Spend(int64(n) * hostmemory.BytesPerPart))
	return int(n)
}

// terminated reads text that ends in a NUL.
func (c *cursor) terminated() string {
	text, _, _ := bytes.Cut(c.data[c.pos:], []byte{0})
	c.take(uint64(len(text)) + 1)
	return string(text)
}

// align reads the padding up to a multiple of alignment.
func (c *cursor) align(alignment uint64) {
	if bits.OnesCount64(alignment) != 1 {
		c.Failf("alignment %d is not a power of two", alignment)
	}
	c.take(-uint64(c.pos) & (alignment - 1))
}

func (c *cursor) header() (version uint64, producer string) {
	if string(c.take(uint64(len(magic)))) != magic {
		c.Failf("the magic number is wrong")
	}
	return c.Uint(), c.terminated()
}

func (c *cursor) section() (id byte, content cursor) {
	const aligned = 0x80
	id, size := c.Byte(), c.Uint()
	if id&aligned != 0 {
		c.align(c.Uint())
	}
	return id &^ aligned, c.part(size)
}

// at returns the entry of a table that the file refers to.
func at[T any](c *cursor, noun string, table []T, i uint64) T {
	if i >= uint64(len(table)) {
		c.Failf("there is no %s %d", noun, i)
	}
	return table[i]
}
