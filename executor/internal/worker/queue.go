package worker

import (
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

// queue is what is left of one thread's shares of a course. The owner takes chunks from the
// front, and others that have run out take them from the back. Whoever finds a share used
// up moves on to that of the next task, so the owner need never come.
type queue struct {
	word atomic.Uint64 // one more than the task's number, the first chunk, and the end
	_    cpu.CacheLinePad
}

const (
	chunkBits, taskBits = 24, 16
	maxChunks           = 1<<chunkBits - 1
)

// take removes about half of the chunks that are left of one task, among those from first up to
// limit, or none if there are none. sizes gives the number of chunks in the queue's share of
// a task, and how many may be taken at once; it was last called for the task that is returned.
func (q *queue) take(first, limit int, front bool, sizes func(task int) (chunks, most int)) (task, start, count int) {
	for {
		old := q.word.Load()
		task, from, to := int(old>>(2*chunkBits))-1, int(old>>chunkBits&maxChunks), int(old&maxChunks)
		for from == to && task < limit {
			if task = max(task+1, first); task < limit {
				from = 0
				to, _ = sizes(task)
			}
		}
		if task >= limit {
			return 0, 0, 0
		}
		_, most := sizes(task)
		count := min((to-from+1)/2, most)
		if start = from; front {
			from += count
		} else {
			to -= count
			start = to
		}
		if q.word.CompareAndSwap(old, uint64(task+1)<<(2*chunkBits)|uint64(from)<<chunkBits|uint64(to)) {
			return task, start, count
		}
	}
}
