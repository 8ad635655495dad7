package rewrite

import (
	"slices"

	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
)

// opTable is a stack of ops in which the topmost equivalent of an op is quickly found.
type opTable struct {
	entries []tableEntry
	// buckets has the topmost entry for the last bits of a hash, counting from 1. It is small
	// enough to stay in the processor's cache, which a map of the hashes would not.
	buckets []int32
}

type tableEntry struct {
	op      ir.Op
	hash    uint32
	earlier int32 // the entry below in the same bucket
	writes  int
}

func (t *opTable) bucket(hash uint32) *int32 { return &t.buckets[hash&uint32(len(t.buckets)-1)] }

func (t *opTable) find(op ir.Op, hash uint32) *tableEntry {
	if len(t.entries) == 0 {
		return nil
	}
	for i := *t.bucket(hash); i > 0; i = t.entries[i-1].earlier {
		if entry := &t.entries[i-1]; entry.hash == hash && ir.Equivalent(op, entry.op) {
			return entry
		}
	}
	return nil
}

func (t *opTable) add(entry tableEntry) {
	const leastRoom, bucketsPerEntry = 4, 2
	if len(t.entries) == cap(t.entries) {
		old, room := t.entries, max(2*len(t.entries), leastRoom)
		t.entries, t.buckets = make([]tableEntry, 0, room), make([]int32, bucketsPerEntry*room)
		for _, entry := range old {
			preempt.Point()
			t.add(entry)
		}
	}
	entry.earlier = *t.bucket(entry.hash)
	t.entries = append(t.entries, entry)
	*t.bucket(entry.hash) = int32(len(t.entries))
}

// truncate keeps the first n entries.
func (t *opTable) truncate(n int) {
	for _, entry := range slices.Backward(t.entries[n:]) {
		preempt.Point()
		*t.bucket(entry.hash) = entry.earlier
	}
	t.entries = t.entries[:n]
}
