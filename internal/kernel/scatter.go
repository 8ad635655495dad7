package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Scatter holds the updates of a scatter that land within its operand, in order,
// as rows of evenly spaced elements.
type Scatter struct {
	rows             []scatterRow
	toStep, fromStep int
}

// scatterRow is n updates, with the first one's offset in the operand and in the stack.
type scatterRow struct{ to, from, n int }

// PlanScatter returns where a stack of updates of the given shape goes.
func PlanScatter(operand tensor.Shape, indices *tensor.Tensor, g Indexing, updates tensor.Shape) *Scatter {
	s := &Scatter{}
	if operand.Len() == 0 || updates.Len() == 0 {
		return s
	}
	p, strides := g.place(operand, indices, updates), operand.Strides()
	if last := len(p.dims) - 1; last >= 0 {
		s.toStep, s.fromStep = p.operandStrides[last], p.stackStrides[last]
	}
	spans := make([]int, len(g.IndexedDims))
	for entry, d := range g.IndexedDims {
		spans[entry] = slices.Index(g.SpannedDims, d)
	}
	s.rows = make([]scatterRow, 0, len(p.vectors))
	sizes := slices.Clone(p.dims)
windows:
	for i, vector := range p.vectors {
		to, from := p.inOperand[i], p.inStack[i]
		for entry, d := range g.IndexedDims {
			start, extent, w := p.indices[vector+entry*p.entryStride], 1, spans[entry]
			if w >= 0 {
				extent = p.dims[w]
			}
			if start <= -int64(extent) || start >= int64(operand[d]) {
				continue windows
			}
			first := max(int(start), 0)
			if to += first * strides[d]; w >= 0 {
				sizes[w] = min(int(start)+extent, operand[d]) - first
				from += (first - int(start)) * p.stackStrides[w]
			}
		}
		s.addRows(to, from, sizes, p.operandStrides, p.stackStrides)
	}
	return s
}

func (s *Scatter) addRows(to, from int, sizes, toStrides, fromStrides []int) {
	if len(sizes) <= 1 {
		s.rows = append(s.rows, scatterRow{to, from, tensor.Shape(sizes).Len()})
		return
	}
	for i := range sizes[0] {
		s.addRows(to+i*toStrides[0], from+i*fromStrides[0], sizes[1:], toStrides[1:], fromStrides[1:])
	}
}

// Assign returns x with the updates in place of its elements. The last one wins.
func (s *Scatter) Assign(x, updates *tensor.Tensor) *tensor.Tensor {
	out := x.Clone()
	var to, from []int
	for i, row := range s.rows {
		to, from = append(to, row.to), append(from, row.from)
		if i+1 == len(s.rows) || s.rows[i+1].n != row.n {
			moveEach(spanOf(out), to, spanOf(updates), from, []loop{{row.n, s.toStep, s.fromStep}})
			to, from = to[:0], from[:0]
		}
	}
	return out
}

// Accumulate returns x with the updates combined into its elements.
func (s *Scatter) Accumulate(m Monoid, x, updates *tensor.Tensor) *tensor.Tensor {
	wide := accumulator(x.DType())
	out := Convert(x, wide)
	if out == x {
		out = x.Clone()
	}
	map[tensor.DType]func(*Scatter, Monoid, *tensor.Tensor, *tensor.Tensor){
		tensor.I32: accumulateRows[int32], tensor.I64: accumulateRows[int64], tensor.U64: accumulateRows[uint64],
		tensor.F32: accumulateRows[float32], tensor.F64: accumulateRows[float64],
	}[wide](s, m, out, Convert(updates, wide))
	return Convert(out, x.DType())
}

func accumulateRows[T realSum](s *Scatter, m Monoid, result, updates *tensor.Tensor) {
	out, x := Words[T](result), Words[T](updates)
	for _, row := range s.rows {
		if m == Sum && s.toStep == 1 && s.fromStep == 1 {
			addTo(out[row.to:][:row.n], x[row.from:][:row.n])
			continue
		}
		for i := range row.n {
			switch acc, v := &out[row.to+i*s.toStep], x[row.from+i*s.fromStep]; m {
			case Sum:
				*acc += v
			case Product:
				*acc *= v
			case Greatest:
				*acc = max(*acc, v)
			case Least:
				*acc = min(*acc, v)
			}
		}
	}
}

// Combine returns the inputs with the updates combined into their elements by f,
// which is called once for as many updates as go to different places.
func (s *Scatter) Combine(f Lanes, inputs, updates []*tensor.Tensor) ([]*tensor.Tensor, error) {
	outs := make([]*tensor.Tensor, len(inputs))
	for i, x := range inputs {
		outs[i] = x.Clone()
	}
	single := []loop{{1, 1, 1}}
	for _, r := range s.rounds(inputs[0].Len()) {
		lanes := offsetsOf([]int{len(r.to)}, []int{1})
		pick := func(x *tensor.Tensor, offsets []int) *tensor.Tensor {
			picked := tensor.Zeros(x.DType(), len(offsets))
			moveEach(spanOf(picked), lanes, spanOf(x), offsets, single)
			return picked
		}
		args := make([]*tensor.Tensor, 2*len(outs))
		for i, out := range outs {
			args[i], args[len(outs)+i] = pick(out, r.to), pick(updates[i], r.from)
		}
		combined, err := f(args...)
		if err != nil {
			return nil, err
		}
		for i, out := range outs {
			moveEach(spanOf(out), r.to, spanOf(combined[i]), lanes, single)
		}
	}
	return outs, nil
}

// scatterRound is updates that go to different elements.
type scatterRound struct{ to, from []int }

// rounds puts the k-th update of each of the operand's elements in round k.
func (s *Scatter) rounds(elements int) []scatterRound {
	total := 0
	for _, row := range s.rows {
		total += row.n
	}
	first := min(total, elements) // the largest round, and often the only one
	rounds, seen := []scatterRound{{make([]int, 0, first), make([]int, 0, first)}}, make([]int, elements)
	for _, row := range s.rows {
		for i := range row.n {
			to := row.to + i*s.toStep
			if seen[to] == len(rounds) {
				rounds = append(rounds, scatterRound{})
			}
			r := &rounds[seen[to]]
			r.to, r.from = append(r.to, to), append(r.from, row.from+i*s.fromStep)
			seen[to]++
		}
	}
	return rounds
}
