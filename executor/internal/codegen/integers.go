package codegen

import (
	"cmp"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

func inScratch(offset int) Integer { return Integer{Register: regalloc.InMemory, Offset: offset} }

// placeIntegers gives the registers to the most used integers, and scratch memory to the rest.
func (u *Unit) placeIntegers(general []int8) {
	type claim struct {
		home   *Integer
		weight float64
	}
	u.Homes = make([]Integer, len(u.streams.All))
	claims := []claim{{&u.remaining, float64(u.fn.Points()) / 2}}
	for n, stream := range u.streams.All {
		claims = append(claims, claim{&u.Homes[n], stream.Weight})
	}
	var turns [loop.MaxVars]float64
	for i, place := range loop.Places(u.fn) {
		if place != nil && place.Start == i {
			turns[place.Depth] += place.Frequency()
		}
	}
	for depth, n := range turns {
		claims = append(claims, claim{&u.counters[depth], n})
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.weight, a.weight) })
	spare := u.Reserve(8 * len(claims))
	for n, claim := range claims {
		if *claim.home = inScratch(spare + 8*n); n < len(general) {
			*claim.home = Integer{Register: general[n]}
		}
	}
}

// startIntegers points each stream to its buffer, and takes the count of points.
func (u *Unit) startIntegers() {
	places, passed := make([]int, len(u.fn.Buffers)), 0 // in the scratch memory, or among those passed
	for n, buffer := range u.fn.Buffers {
		if buffer.Role == loop.Scratch {
			places[n] = u.Reserve(buffer.Len * buffer.Size)
		} else {
			places[n] = passed
			passed++
		}
	}
	for n, stream := range u.streams.All {
		switch {
		case stream.Buffer < 0:
			u.emit.Set(u.Homes[n], 0)
		case u.fn.Buffers[stream.Buffer].Role == loop.Scratch:
			u.emit.PointToScratch(u.Homes[n], places[stream.Buffer])
		default:
			u.emit.PointToBuffer(u.Homes[n], places[stream.Buffer])
		}
	}
	u.emit.Copy(u.remaining, inScratch(int(unsafe.Offsetof(loop.Header{}.Count))))
}

// ElementSize returns how many bytes a stream moves for each element.
func (u *Unit) ElementSize(stream int) int {
	if buffer := u.streams.All[stream].Buffer; buffer >= 0 {
		return u.fn.Buffers[buffer].Size
	}
	return 1
}

func (u *Unit) stride(stream, depth int) int {
	return u.streams.All[stream].Coef[depth] * u.ElementSize(stream)
}
