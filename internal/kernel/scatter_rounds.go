package kernel

import "github.com/tfir/tfir/tensor"

// ScatterWith is [Scatter] for several inputs and any function, which is called once
// for as many updates as go to different places.
func ScatterWith(f Lanes, inputs []*tensor.Tensor, indices *tensor.Tensor, updates []*tensor.Tensor, g Indexing) ([]*tensor.Tensor, error) {
	outs := each(inputs, (*tensor.Tensor).Clone)
	single := []loop{{1, 1, 1}}
	for _, r := range g.rounds(inputs[0], indices, updates[0].Shape()) {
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

// rounds puts the k-th update of each of x's elements in round k.
func (g Indexing) rounds(x, indices *tensor.Tensor, updates tensor.Shape) (rounds []scatterRound) {
	if x.Len() == 0 || updates.Len() == 0 {
		return nil
	}
	w, indices := g.windows(x, indices, updates)
	p, block, seen := w.place(updates.Strides(), true), new(windowBlock), make([]int, x.Len())
	inOperand, inStack := offsetsOf(p.dims, p.operandStrides), offsetsOf(p.dims, p.stackStrides)
	for first := 0; first < p.count; first += windowBlockLen {
		targets, sources := w.locator()(p, block, spanOf(indices).data, first, 0, x.Len())
		for i, target := range targets {
			for j, offset := range inOperand {
				to := target + offset
				if seen[to] == len(rounds) {
					rounds = append(rounds, scatterRound{})
				}
				r := &rounds[seen[to]]
				r.to, r.from = append(r.to, to), append(r.from, sources[i]+inStack[j])
				seen[to]++
			}
		}
	}
	return rounds
}
