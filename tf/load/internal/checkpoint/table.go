package checkpoint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/golang/snappy"

	"github.com/tfir/tfir/internal/hostmemory"
)

// The index is a LevelDB table: blocks of entries, a block that says where those
// are, and a footer that says where that one is.
const (
	footerSize  = 48
	tableMagic  = 0xdb4775248b80fb57
	trailerSize = 5 // after each block: its compression, then a checksum

	uncompressed = 0
	snappyBlock  = 1

	// maxExpansion bounds what a block may grow by, through compression and through
	// shared prefixes. A writer reaches about 21 with the one and 16 with the other.
	maxExpansion = 64
)

var (
	errMalformed = errors.New("a block is malformed")
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
)

// checksum returns the CRC of the parts together, a piece at a time, as Go cannot preempt assembly.
func checksum(parts ...[]byte) (crc uint32) {
	for _, part := range parts {
		for piece := range slices.Chunk(part, 1<<20) {
			crc = crc32.Update(crc, castagnoli, piece)
		}
	}
	return crc
}

// masked returns a CRC in the form in which it is stored.
func masked(crc uint32) uint32 { return bits.RotateLeft32(crc, -15) + 0xa282ead8 }

// table is a file that is being read.
type table struct {
	file  []byte
	meter *hostmemory.Meter
}

// readTable returns every entry of a table file.
func readTable(file []byte, meter *hostmemory.Meter) (map[string][]byte, error) {
	if len(file) < footerSize || binary.LittleEndian.Uint64(file[len(file)-8:]) != tableMagic {
		return nil, errors.New("it is truncated, or no checkpoint index: the footer is missing")
	}
	footer := cursor{rest: file[len(file)-footerSize:]}
	footer.span() // of filters, which checkpoints lack
	entries, t := map[string][]byte{}, table{file, meter}
	var next uint64
	err := t.scanBlock(footer.span(), func(_ string, handle []byte) error {
		where := (&cursor{rest: handle}).span()
		if where.offset < next {
			return errors.New("its blocks overlap")
		}
		next = where.offset + where.size
		return t.scanBlock(where, func(key string, value []byte) error {
			entries[key] = value
			return nil
		})
	})
	return entries, err
}

func (t *table) scanBlock(where span, visit func(key string, value []byte) error) error {
	block, err := t.readBlock(where)
	if err != nil {
		return err
	}
	// The block ends in a counted list of offsets, which only a search needs.
	if len(block) < 4 {
		return errMalformed
	}
	offsets := 4 * (uint64(binary.LittleEndian.Uint32(block[len(block)-4:])) + 1)
	if offsets > uint64(len(block)) {
		return errMalformed
	}
	c := cursor{rest: block[:len(block)-int(offsets)]}
	key, budget := "", maxExpansion*len(block)
	for len(c.rest) > 0 {
		shared, suffixSize, valueSize := c.uvarint(), c.uvarint(), c.uvarint()
		suffix, value := c.take(suffixSize), c.take(valueSize)
		if budget -= len(key); c.failed || shared > uint64(len(key)) || budget < 0 {
			return errMalformed
		}
		if err := cmp.Or(t.meter.Spend(hostmemory.BytesPerPart), t.meter.SpendString(int(shared)+len(suffix))); err != nil {
			return err
		}
		key = key[:shared] + string(suffix)
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) readBlock(where span) ([]byte, error) {
	c := cursor{rest: t.file}
	c.take(where.offset)
	block, trailer := c.take(where.size), c.take(trailerSize)
	if c.failed {
		return nil, errors.New("a block lies past the end of the file")
	}
	crc := checksum(block, trailer[:1])
	if masked(crc) != binary.LittleEndian.Uint32(trailer[1:]) {
		return nil, fmt.Errorf("the block at byte %d does not match its checksum", where.offset)
	}
	switch trailer[0] {
	case uncompressed:
		return block, nil
	case snappyBlock:
		n, err := snappy.DecodedLen(block)
		if err != nil || n > maxExpansion*len(block) {
			return nil, errMalformed
		}
		if err := t.meter.Spend(int64(n)); err != nil {
			return nil, err
		}
		return snappy.Decode(nil, block)
	}
	return nil, fmt.Errorf("a block has the unknown compression %d", trailer[0])
}

// span is a range of bytes in a file.
type span struct{ offset, size uint64 }

// cursor reads from the front of some bytes. Past their end it gives zero values
// and sets failed.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.failed = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) uvarint() uint64 {
	value, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.rest, c.failed = nil, true
		return 0
	}
	c.rest = c.rest[n:]
	return value
}

func (c *cursor) span() span { return span{c.uvarint(), c.uvarint()} }
