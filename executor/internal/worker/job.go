package worker

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/preempt"
)

// Job runs one task or course at a time. The zero value is ready.
type Job struct {
	// These stay as they are while a course is under way.
	course *Course
	ctx    context.Context
	table  []unsafe.Pointer
	queues []queue // one for each thread of the crew

	_       cpu.CacheLinePad
	count   atomic.Int64          // see [stage]
	failure atomic.Pointer[error] // why the count is past stopped
	_       cpu.CacheLinePad

	hand    hand // the caller's
	helpers []*worker
	single  Course
}

// stopped is added to the count to end a course early. It opens and closes every stage.
const stopped = math.MaxInt64 / 2

// hand is what one thread works with.
type hand struct {
	scratch machine.Scratch
	room    []unsafe.Pointer
	done    int64 // points that it has yet to count
	unseen  int   // cycles since it last looked at the clock
}

// poll returns the context's error, after work of so many cycles.
func (h *hand) poll(ctx context.Context, cycles int) error {
	if h.unseen += cycles; h.unseen >= maxCall {
		h.unseen = 0
		return preempt.Err(ctx)
	}
	return ctx.Err()
}

// Poll returns the context's error, after the caller has done other work of so many cycles.
func (j *Job) Poll(ctx context.Context, cycles int) error { return j.hand.poll(ctx, cycles) }

// Run computes all points of a task, unless ctx ends first. binder finds its buffers in the
// table, and if it is nil they are the table. A task that is not shared may run between
// two stages of a course.
func (j *Job) Run(ctx context.Context, task *Task, binder Binder, table []unsafe.Pointer) error {
	if task.Shared() {
		defer j.single.reset()
		return j.Step(ctx, &j.single, j.single.Add(task, binder, AfterTasks), table)
	}
	buffers, runs := j.hand.bind(binder, table)
	if !runs {
		return nil
	}
	task.runSides(buffers, &j.hand.scratch, 0, 1)
	for at, points := 0, task.kernel.Points(); at < points; at += task.most * task.chunk {
		task.kernel.Run(buffers, &j.hand.scratch, at, min(task.most*task.chunk, points-at))
		if err := j.Poll(ctx, task.perCall); err != nil {
			return err
		}
	}
	return nil
}

func (h *hand) bind(binder Binder, table []unsafe.Pointer) (buffers []unsafe.Pointer, runs bool) {
	if binder == nil {
		return table, true
	}
	buffers, runs = binder.Bind(table, h.room[:0])
	if cap(buffers) > cap(h.room) {
		h.room = buffers
	}
	return buffers, runs
}

// Step does the caller's part of a course's task. It is called for each in turn, with the
// same context and table, until it fails or [Job.Stop] is called. When it returns from the
// last task of a stage, all of that stage is done.
func (j *Job) Step(ctx context.Context, c *Course, number int, table []unsafe.Pointer) error {
	s := &c.stages[c.tasks[number].stage]
	if number == 0 {
		j.start(ctx, c, table)
	} else if s.gated && number == s.first {
		j.count.Add(1)
	}
	if j.work(&j.hand, 0, s, number+1, true); number+1 < s.end {
		return nil
	}
	if j.finish(&j.hand, 0, s) && s.end < len(c.tasks) {
		return nil
	}
	j.dismiss()
	if failure := j.failure.Load(); failure != nil {
		j.failure.Store(nil)
		return *failure
	}
	return nil
}

func (j *Job) start(ctx context.Context, c *Course, table []unsafe.Pointer) {
	j.helpers = recruit(j.helpers[:0], c.threads-1)
	crew := len(j.helpers) + 1
	if cap(j.queues) < crew {
		j.queues = make([]queue, crew)
	}
	j.course, j.ctx, j.table, j.queues = c, ctx, table, j.queues[:crew]
	clear(j.queues)
	j.count, j.hand.done = atomic.Int64{}, 0
	for i, w := range j.helpers {
		w.offer(j, i+1)
	}
}

func (j *Job) dismiss() {
	for _, w := range j.helpers {
		w.dismiss()
	}
	j.course, j.ctx, j.table = nil, nil, nil
}

// Stop ends the course that is under way, if any, and drops the job's references to buffers.
func (j *Job) Stop() {
	if j.course != nil {
		j.fail(context.Canceled)
		j.dismiss()
		j.failure.Store(nil)
	}
	clear(j.hand.room[:cap(j.hand.room)])
}

func (j *Job) fail(err error) {
	if j.failure.CompareAndSwap(nil, &err) {
		j.count.Add(stopped)
	}
}

// help is a worker's whole part in the course.
func (j *Job) help(h *hand, thread int) {
	h.done = 0
	for i := range j.course.stages {
		s := &j.course.stages[i]
		if s.gated && !j.await(s.opens) {
			break
		}
		if j.work(h, thread, s, s.end, true); !j.finish(h, thread, s) {
			break
		}
	}
	clear(h.room[:cap(h.room)])
}

// work runs what is left in a queue of the stage's tasks before end. A panic is kept for
// the caller, and the thread lives on.
func (j *Job) work(h *hand, number int, s *stage, end int, own bool) {
	var err error
	defer func() {
		if err != nil {
			j.fail(err)
		}
	}()
	defer fault.Recover(&err, "a kernel")
	var part share
	for err = j.ctx.Err(); err == nil; err = h.poll(j.ctx, part.perCall) {
		task, first, count := j.queues[number].take(s.first, end, own, func(task int) (chunks, most int) {
			if t := j.course.tasks[task].Task; t != part.Task {
				part = t.share(number, len(j.queues))
			}
			return part.chunks, part.most
		})
		if count == 0 {
			return
		}
		from, to := part.span(first, count)
		if buffers, runs := h.bind(j.course.tasks[task].binder, j.table); runs {
			part.run(buffers, &h.scratch, from, to)
		}
		h.done += int64(to - from)
	}
}

// finish counts what a thread has done, and waits for the rest of the stage. It reports
// whether the course goes on.
func (j *Job) finish(h *hand, thread int, s *stage) bool {
	report := func() {
		if h.done > 0 {
			j.count.Add(h.done)
			h.done = 0
		}
	}
	report()
	if crew := min(s.threads, len(j.queues)); thread < crew && !spin(func() bool { return j.count.Load() >= s.closes }, grace) {
		for i := 1; i < crew; i++ {
			j.work(h, (thread+i)%crew, s, s.end, false)
		}
		report()
	}
	return j.await(s.closes)
}

// grace is how long a thread that has done its share leaves the others to theirs. Looking at
// a queue delays its owner, and what is taken from it must later move between their caches.
const grace = 3 * time.Microsecond

// await waits for a count, and reports whether the course goes on.
func (j *Job) await(count int64) bool {
	for !spin(func() bool { return j.count.Load() >= count }, patience) {
		runtime.Gosched() // the thread that is late may be waiting for this core
	}
	return j.count.Load() < stopped
}
