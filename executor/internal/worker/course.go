package worker

import "unsafe"

// Binder finds a kernel's buffers in a table of addresses.
type Binder interface {
	// Bind appends them to room, and says whether the kernel needs to run. Any thread may call it.
	Bind(table, room []unsafe.Pointer) (buffers []unsafe.Pointer, runs bool)
}

// Order says what a task of a course has to wait for.
type Order uint8

// The orders.
const (
	Alongside   Order = iota // only what the task before it waits for
	AfterTasks               // all tasks before it
	AfterCaller              // those, and whatever the caller does until it comes to this one
)

// MaxTasks is how many a course may have.
const MaxTasks = 1<<taskBits - 1

// Course is tasks that one crew of threads runs in order. Each thread reads the course for
// itself, so that going from one task to the next moves a single cache line between
// the cores, and none if the next need not wait. The zero value is empty.
type Course struct {
	tasks   []entry
	stages  []stage
	threads int
}

type entry struct {
	*Task
	binder Binder // nil if the table is its buffers
	stage  int
}

// stage is tasks that may run at the same time. A job counts the points that are done, and
// one more whenever the caller opens a gate.
type stage struct {
	first, end    int
	opens, closes int64 // at these counts
	gated         bool
	threads       int
}

// Add appends a task, and returns its number.
func (c *Course) Add(task *Task, binder Binder, order Order) int {
	number := len(c.tasks)
	if number == 0 {
		c.stages = append(c.stages, stage{})
	} else if order != Alongside {
		next := stage{first: number, opens: c.stages[len(c.stages)-1].closes, gated: order == AfterCaller}
		if next.gated {
			next.opens++
		}
		next.closes = next.opens
		c.stages = append(c.stages, next)
	}
	s := &c.stages[len(c.stages)-1]
	s.end, s.closes, s.threads = number+1, s.closes+int64(task.kernel.Points()), max(s.threads, task.threads)
	c.tasks, c.threads = append(c.tasks, entry{task, binder, len(c.stages) - 1}), max(c.threads, task.threads)
	return number
}

// reset empties the course, and keeps its memory.
func (c *Course) reset() {
	clear(c.tasks)
	*c = Course{tasks: c.tasks[:0], stages: c.stages[:0]}
}
