package arena

import "math"

// Berths lays out buffers that several threads write, each its own part in order. A
// berth holds one buffer at a time, in its middle, and one of the same size if it can. So a
// thread mostly writes memory that it wrote last, and need not take it from another's cache.
// The zero value is empty.
type Berths struct {
	all []berth
}

type berth struct {
	size, last int // the largest buffer, and the latest
	busy       bool
}

// Take returns the number of a berth for a buffer.
func (b *Berths) Take(size int) int {
	// Spare room is wasted only for a while, and missing room for good.
	waste := func(c berth) int {
		switch {
		case c.last == size:
			return -1
		case c.size >= size:
			return c.size - size
		}
		return math.MaxInt - c.size
	}
	number := -1
	for i, c := range b.all {
		if !c.busy && (number < 0 || waste(c) < waste(b.all[number])) {
			number = i
		}
	}
	if number < 0 {
		number, b.all = len(b.all), append(b.all, berth{})
	}
	b.all[number] = berth{max(b.all[number].size, size), size, true}
	return number
}

// Leave ends the life of the buffer in a berth.
func (b *Berths) Leave(number int) { b.all[number].busy = false }

// Place puts the berths one after another from start. It returns the middle of each, and
// where they end.
func (b *Berths) Place(start int) (middles []int, end int) {
	for _, c := range b.all {
		middles, start = append(middles, start+c.size/2), start+c.size
	}
	return middles, start
}
