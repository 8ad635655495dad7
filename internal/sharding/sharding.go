// Package sharding reads XLA's descriptions of how a tensor is divided among devices.
package sharding

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/exp/slices"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/protoint"
	"github.com/tfir/tfir/tensor"
)

// Attr names the attribute that holds the sharding of an MHLO op or an argument.
const Attr = "mhlo.sharding"

// Manual is the serialized sharding of a value that each device has its own of.
const Manual = "\x08\x04"

// OnDevice returns the serialized sharding of what one device alone has or does.
func OnDevice(device int) string {
	return string(protowire.AppendBytes([]byte("\x08\x01\x1a\x01\x01\x22"), protowire.AppendVarint(nil, uint64(device))))
}

// Sharding says who has what of a tensor. The zero value gives every device the whole.
type Sharding struct {
	Manual bool
	// Tiles counts the shards along each dimension. It is empty if there is only the whole.
	Tiles []int
	// Devices lists those that have each shard, shard by shard in row-major order.
	Devices []int
}

// maxDevices keeps a few characters from asking for all memory.
const maxDevices = 1 << 16

// The values of xla.OpSharding.Type.
const (
	replicated = 0
	maximal    = 1
	tiled      = 3
	manual     = 4
)

// Parse reads a serialized xla.OpSharding, or its text in braces.
func Parse(s string) (Sharding, error) {
	read := parseMessage
	if strings.HasPrefix(s, "{") {
		read = parseText
	}
	sharding, err := read(s)
	if err != nil {
		return Sharding{}, fmt.Errorf("the sharding %q: %w", s, err)
	}
	return sharding, nil
}

var errUnknownForm = errors.New("it is neither replicated, manual, on one device nor tiled")

func parseMessage(message string) (Sharding, error) {
	f, err := protoint.Read(message)
	if err != nil {
		return Sharding{}, err
	}
	switch f.One(1) {
	case replicated:
		return Sharding{}, nil
	case manual:
		return Sharding{Manual: true}, nil
	case maximal:
		return Sharding{Devices: []int{f.One(4)}}, nil
	case tiled:
		return assignment{grid: f[3], devices: f[4], iota: f[9], order: f[10], copyDims: f.One(6) + len(f[8])}.sharding()
	}
	return Sharding{}, errUnknownForm
}

var (
	maximalText = regexp.MustCompile(`^\{maximal device=(\d{1,9})\}$`)
	tiledText   = regexp.MustCompile(`^\{devices=\[([\d,]+)\](?:([\d,]+)|<=\[([\d,]+)\](?:T\(([\d,]+)\))?)( last_tile_dim_replicate)?\}$`)
)

func parseText(text string) (Sharding, error) {
	if text == "{replicated}" || text == "{manual}" {
		return Sharding{Manual: text == "{manual}"}, nil
	}
	if m := maximalText.FindStringSubmatch(text); m != nil {
		return Sharding{Devices: numbers(m[1])}, nil
	}
	m := tiledText.FindStringSubmatch(text)
	if m == nil {
		return Sharding{}, errUnknownForm
	}
	return assignment{grid: numbers(m[1]), devices: numbers(m[2]), iota: numbers(m[3]), order: numbers(m[4]), copyDims: min(len(m[5]), 1)}.sharding()
}

// numbers reads digits that commas part. A number that is too large becomes the largest.
func numbers(list string) (ints []int) {
	for digits := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		n, _ := strconv.Atoi(digits)
		ints = append(ints, n)
	}
	return ints
}

// assignment lays devices out on a grid, whose last copyDims dimensions divide nothing.
// Unless they are listed, they count up in the shape iota, transposed by order.
type assignment struct {
	grid, devices, iota, order []int
	copyDims                   int
}

func (a assignment) sharding() (Sharding, error) {
	n := count(a.grid)
	if n == 0 || a.copyDims < 0 || a.copyDims > len(a.grid) {
		return Sharding{}, fmt.Errorf("it must have from 1 to %d tiles", maxDevices)
	}
	if a.order == nil {
		a.order = intlist.Span(0, len(a.iota))
	}
	if a.devices == nil && count(a.iota) == n && isPermutation(a.order, len(a.iota)) {
		a.devices = kernel.Transpose(tensor.FromInts(tensor.I32, intlist.Span(0, n), a.iota...), a.order).Ints()
	}
	if !isPermutation(a.devices, n) {
		return Sharding{}, fmt.Errorf("it must name each of %d devices once", n)
	}
	return Sharding{Tiles: a.grid[:len(a.grid)-a.copyDims], Devices: a.devices}, nil
}

// count returns the product of dims, or 0 unless that is from 1 to maxDevices.
func count(dims []int) int {
	n := 1
	for _, d := range dims {
		if d < 1 || d > maxDevices/n {
			return 0
		}
		n *= d
	}
	return n
}

func isPermutation(list []int, n int) bool {
	sorted := slices.Clone(list)
	slices.Sort(sorted)
	return slices.Equal(sorted, intlist.Span(0, n))
}

// Shards returns how many different parts the tensor is divided into.
func (s Sharding) Shards() int { return count(s.Tiles) }

// Holder returns a device that has a shard.
func (s Sharding) Holder(shard int) int {
	if len(s.Devices) == 0 {
		return 0
	}
	return s.Devices[shard*len(s.Devices)/s.Shards()]
}

// ShardOf returns the shard that a device has.
func (s Sharding) ShardOf(device int) int {
	if len(s.Tiles) == 0 {
		return 0
	}
	return slices.Index(s.Devices, device) * s.Shards() / len(s.Devices)
}
