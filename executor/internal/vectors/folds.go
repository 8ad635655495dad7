package vectors

import (
	"runtime"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/kernel"
)

// fold says which kernel is meant, of those that set a row of f32 to some others, combined.
type fold struct {
	monoid   kernel.Monoid
	in, tail int
}

var combiners = [...]loop.Op{kernel.Sum: loop.Add, kernel.Product: loop.Mul, kernel.Greatest: loop.Max, kernel.Least: loop.Min}

func (l *library) foldKernel(f fold) *machine.Kernel {
	known := &l.folds[f.monoid][f.in-1][f.tail]
	if k := known.Load(); k != nil {
		return k
	}
	return l.compile(known, f.build(l.backend.Target))
}

func (f fold) build(target loop.Target) *loop.Builder {
	b, length := loop.NewBuilder(target), mostVectors*target.Lanes+f.tail
	b.Buffer(loop.Buffer{Role: loop.Input, Size: 4}) // it takes no numbers
	b.Buffer(loop.Buffer{Role: loop.Output, Len: length, Size: 4})
	for range f.in {
		b.Buffer(loop.Buffer{Role: loop.Input, Len: length, Size: 4})
	}
	eachColumn(b, length, func(v column) {
		total := v.Load(v.row(1))
		for i := 2; i <= f.in; i++ {
			total = v.Op(combiners[f.monoid], total, v.Load(v.row(i)))
		}
		v.Store(v.row(0), total)
	})
	return b
}

func (l *library) FoldRuns(m kernel.Monoid, out, x []float32, runs kernel.Runs) {
	call, ids, width := l.begin(), runs.IDs, runs.Width
	defer call.end()
	row := func(matrix []float32, i int64) uintptr {
		return uintptr(unsafe.Pointer(&matrix[int(i)*width:][:width][0]))
	}
	whole, tail := width/l.backend.Lanes, width%l.backend.Lanes
	for next := 0; next < len(ids); {
		id, in := ids[next], 0
		if call.buffers[1] = row(out, id); next > 0 && ids[next-1] == id { // the run goes on
			call.buffers[2], in = call.buffers[1], 1
		}
		for ; in < mostRows && next < len(ids) && ids[next] == id; in, next = in+1, next+1 {
			term := int64(next)
			if runs.Rows != nil {
				term = runs.Rows[next]
			}
			call.buffers[2+in] = row(x, term)
		}
		call.launch(l.foldKernel(fold{m, in, tail}), whole, tail)
	}
	runtime.KeepAlive(unsafe.SliceData(out))
	runtime.KeepAlive(unsafe.SliceData(x))
}
