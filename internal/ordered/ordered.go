// Package ordered has maps and sets that keep their keys in the order in which they were added.
// They are for what a pass notes about the ops, values and names of a whole program.
//
// Go's maps scatter their entries, so each access to a large one misses the processor's caches.
// Here only the buckets are scattered, which take four bytes each, and neighbouring keys have
// neighbouring buckets. So a pass that goes through a program in order does so in its tables too.
package ordered

import (
	"hash/maphash"
	"iter"
	"reflect"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/internal/preempt"
)

// Map is a map from which nothing is deleted. If K is an interface, it must hold pointers or nil.
// If it is an int, the keys should differ in their low bits, as those do that count something.
// The zero value is an empty map.
type Map[K comparable, V any] struct {
	entries []entry[K, V]
	// buckets has the latest entry of each chain. While there are few entries, sole is the only one.
	buckets []link
	sole    link
}

// link is the index of an entry plus 1, or 0 for none.
type link uint32

type entry[K comparable, V any] struct {
	value V
	key   K
	hash  uint32
	next  link
}

// few is how many entries share one chain.
const few = 8

var seed = maphash.MakeSeed()

func hashOf[K comparable](key K) uint32 {
	switch reflect.TypeFor[K]().Kind() {
	case reflect.Pointer, reflect.Interface:
		return hashPointer(key)
	case reflect.String:
		return hashName(reflect.ValueOf(key).String())
	case reflect.Int:
		return uint32(reflect.ValueOf(key).Int())
	}
	return uint32(maphash.Comparable(seed, key))
}

// hashName gives a run of hashes to names that differ in their last byte, as most of those do
// that end in a counter.
func hashName(name string) uint32 {
	if name == "" {
		return 0
	}
	last := len(name) - 1
	return uint32(maphash.String(seed, name[:last])) + uint32(name[last])
}

// hashPointer gives the addresses in one megabyte a run of hashes, which may start anywhere.
func hashPointer(pointer any) uint32 {
	const runBits, grainBits, scramble = 20, 8, 0x9e3779b97f4a7c15
	if pointer == nil {
		return 0
	}
	address := uint64(reflect.ValueOf(pointer).Pointer())
	return uint32(address>>runBits*scramble>>32 + address>>grainBits)
}

func (m *Map[K, V]) bucket(hash uint32) *link {
	if m.buckets == nil {
		return &m.sole
	}
	return &m.buckets[hash&uint32(len(m.buckets)-1)]
}

// Find returns where key's value is until the next key is added, or nil if it has none.
func (m *Map[K, V]) Find(key K) *V { return m.find(key, hashOf(key)) }

func (m *Map[K, V]) find(key K, hash uint32) *V {
	for i := *m.bucket(hash); i != 0; i = m.entries[i-1].next {
		if e := &m.entries[i-1]; e.hash == hash && e.key == key {
			return &e.value
		}
	}
	return nil
}

// Get returns key's value, or the zero value.
func (m *Map[K, V]) Get(key K) (value V) {
	if found := m.Find(key); found != nil {
		value = *found
	}
	return value
}

// At is [Map.Find], but gives a new key the zero value.
func (m *Map[K, V]) At(key K) *V {
	hash := hashOf(key)
	if found := m.find(key, hash); found != nil {
		return found
	}
	last := len(m.entries)
	if last == cap(m.entries) {
		m.grow()
	}
	m.entries = append(m.entries, entry[K, V]{key: key, hash: hash})
	m.chain(last)
	return &m.entries[last].value
}

// Set gives key a value.
func (m *Map[K, V]) Set(key K, value V) { *m.At(key) = value }

func (m *Map[K, V]) grow() {
	room := max(2*len(m.entries), few/2)
	m.entries = piecewise.Grow(m.entries, room-len(m.entries))
	if room > few {
		m.buckets = make([]link, 2*room)
		for i := range m.entries {
			preempt.Point()
			m.chain(i)
		}
	}
}

func (m *Map[K, V]) chain(i int) {
	bucket := m.bucket(m.entries[i].hash)
	m.entries[i].next, *bucket = *bucket, link(i+1)
}

// Len returns the number of keys.
func (m *Map[K, V]) Len() int { return len(m.entries) }

// All yields the keys and values in the order in which the keys were added, with those that
// the loop adds.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := 0; i < len(m.entries) && yield(m.entries[i].key, m.entries[i].value); {
			i++
		}
	}
}

// Set is a [Map] without values. The zero value is an empty set.
type Set[K comparable] struct{ keys Map[K, struct{}] }

// Add adds key, and reports whether it is new.
func (s *Set[K]) Add(key K) bool {
	before := s.Len()
	s.keys.At(key)
	return s.Len() > before
}

// Has reports whether key was added.
func (s *Set[K]) Has(key K) bool { return s.keys.Find(key) != nil }

// Len returns the number of keys.
func (s *Set[K]) Len() int { return s.keys.Len() }

// All yields the keys as [Map.All] does.
func (s *Set[K]) All() iter.Seq[K] {
	return func(yield func(K) bool) {
		s.keys.All()(func(key K, _ struct{}) bool { return yield(key) })
	}
}
