package resource

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Variable is a tensor that can be replaced, or changed in part. Reading it copies
// nothing; a change made while the reader's lease lasts goes to other memory.
type Variable struct {
	Name    string
	Account *Account // or nil

	mu    sync.Mutex
	value buffer // without a tensor until it is assigned
	spare buffer // an earlier value, so that a read and a write in each run allocate nothing
}

func (v *Variable) lock(env Env) error { return acquire(env, v.mu.TryLock, v.mu.Lock) }

// Initialized reports whether the variable has a value.
func (v *Variable) Initialized(env Env) (bool, error) {
	if err := v.lock(env); err != nil {
		return false, err
	}
	defer v.mu.Unlock()
	return v.value.Tensor != nil, nil
}

// with calls f on the value, which nobody else uses meanwhile.
func (v *Variable) with(env Env, f func() (*tensor.Tensor, error)) (*tensor.Tensor, error) {
	if err := v.lock(env); err != nil {
		return nil, err
	}
	defer v.mu.Unlock()
	if v.value.Tensor == nil {
		return nil, fmt.Errorf("variable %q is not initialized", v.Name)
	}
	return f()
}

// withRows is [Variable.with] for an f that moves elements, which variants do not allow.
func (v *Variable) withRows(env Env, f func() (*tensor.Tensor, error)) (*tensor.Tensor, error) {
	return v.with(env, func() (*tensor.Tensor, error) {
		if v.value.DType() == tensor.Tuple {
			return nil, fmt.Errorf("variable %q holds variants, and cannot be indexed", v.Name)
		}
		return f()
	})
}

// Read returns the value, which never changes afterwards.
func (v *Variable) Read(env Env) (*tensor.Tensor, error) { return v.ReadUnder(env, &endless) }

// ReadUnder returns the value, which does not change until the lease ends.
func (v *Variable) ReadUnder(env Env, lease *Lease) (*tensor.Tensor, error) {
	return v.with(env, func() (*tensor.Tensor, error) {
		v.value.lend(lease)
		return v.value.Tensor, nil
	})
}

// Shape returns the value's dimensions.
func (v *Variable) Shape(env Env) (tensor.Shape, error) {
	value, err := v.with(env, func() (*tensor.Tensor, error) { return v.value.Tensor, nil })
	if err != nil {
		return nil, err
	}
	return value.Shape(), nil
}

// Assign replaces the value by one of the same dtype and, if sameShape, shape.
func (v *Variable) Assign(env Env, threads kernel.Threads, value *tensor.Tensor, sameShape bool) error {
	if err := v.lock(env); err != nil {
		return err
	}
	defer v.mu.Unlock()
	if old := v.value.Tensor; old != nil && (old.DType() != value.DType() || sameShape && !old.Shape().Equal(value.Shape())) {
		return fmt.Errorf("variable %q is %v%v, and cannot be given %v%v", v.Name, old.DType(), old.Shape(), value.DType(), value.Shape())
	}
	if err := checkTurn(env); err != nil {
		return err
	}
	return v.store(env, threads, value)
}

// store makes a copy of t the value, in memory that nobody reads.
func (v *Variable) store(env Env, threads kernel.Threads, t *tensor.Tensor) error {
	switch {
	case v.value.canHold(t):
	case v.spare.canHold(t):
		v.value, v.spare = v.spare, v.value
	default:
		size := t.Size()
		if err := cmp.Or(env.Announce(size), env.Reserve(size-v.spare.size)); err != nil {
			return fmt.Errorf("variable %q: %w", v.Name, err)
		}
		twin, err := bulk.Clone(env.Context(), ownText(t))
		if err != nil {
			return err
		}
		v.Account.Add(size - v.spare.size)
		v.value, v.spare = buffer{Tensor: twin, size: size}, v.value
		return nil
	}
	threads.Copy(v.value.Bytes(), t.Bytes())
	return nil
}

// Gather returns the slices at indices along the axis that follows the batch dimensions.
func (v *Variable) Gather(env Env, indices *tensor.Tensor, batch int) (*tensor.Tensor, error) {
	return v.withRows(env, func() (*tensor.Tensor, error) {
		shape := v.value.Shape()
		if batch < 0 || batch >= len(shape) || batch > indices.Rank() || !shape[:batch].Equal(indices.Shape()[:batch]) {
			return nil, fmt.Errorf("a variable of shape %v cannot be indexed by %v, with %d batch dimensions", shape, indices.Shape(), batch)
		}
		slice := shape[batch+1:]
		dims := slices.Concat(indices.Shape(), slice)
		places, err := locate(indices, shape[batch:batch+1], false)
		if err = cmp.Or(err, rows.Reserve(env, v.value.DType(), dims...)); err != nil {
			return nil, err
		}
		each := indices.Shape()[batch:].Len()
		for i := range places {
			places[i] += int64(i / each * shape[batch])
		}
		return matrix{v.value.Tensor, slice.Len()}.take(places, dims...), nil
	})
}

// Scatter says how updates go into a variable.
type Scatter struct {
	// Coordinates says that the last dimension of the indices holds a slice's
	// coordinates. Otherwise each index names a row.
	Coordinates bool
	// IgnoreBad drops the updates whose indices are out of range, where they would be an error.
	IgnoreBad bool
	// Combine, unless nil, is applied to the old value and the update.
	Combine *kernel.BinaryFunc
}

// Scatter applies the updates in order, at a cost that goes by their size and not the
// variable's. After an error the variable is unchanged.
func (v *Variable) Scatter(env Env, s Scatter, indices, updates *tensor.Tensor) error {
	_, err := v.withRows(env, func() (*tensor.Tensor, error) {
		shape, outer, depth := v.value.Shape(), indices.Shape(), 1
		if last := indices.Rank() - 1; s.Coordinates && last > 0 {
			outer, depth = outer[:last], outer[last]
		}
		if depth == 0 || depth > len(shape) {
			return nil, fmt.Errorf("a variable of shape %v cannot be indexed by %v", shape, indices.Shape())
		}
		want := slices.Concat(outer, shape[depth:])
		if updates.Rank() == 0 && !s.Coordinates {
			err := env.Announce(int64(want.Len()) * int64(updates.DType().Size()))
			if err == nil {
				updates, err = rows.Filled(env, updates, want...)
			}
			if err != nil {
				return nil, err
			}
		}
		if updates.DType() != v.value.DType() || !updates.Shape().Equal(want) {
			return nil, fmt.Errorf("the updates are %v%v, want %v%v", updates.DType(), updates.Shape(), v.value.DType(), want)
		}
		places, err := locate(indices, shape[:depth], s.IgnoreBad)
		if err == nil {
			err = s.check(updates)
		}
		if err == nil {
			text := textOf(updates)
			err = cmp.Or(env.Announce(text), env.Reserve(text), checkTurn(env))
		}
		if err == nil && v.value.isLent() {
			err = v.unlend(env)
		}
		if err != nil {
			return nil, err
		}
		width := shape[depth:].Len()
		inBatches(len(places), width, func(first, end int) {
			growth := s.apply(matrix{v.value.Tensor, width}, places[first:end], ownText(matrix{updates, width}.cut(first, end)))
			v.value.size += growth
			v.Account.Add(growth)
		})
		return nil, nil
	})
	return err
}

// unlend moves the value to memory that nobody reads.
func (v *Variable) unlend(env Env) error {
	if err := env.Announce(v.value.size); err != nil {
		return err
	}
	return v.store(env, kernel.Threads{}, v.value.Tensor)
}

func (s Scatter) check(updates *tensor.Tensor) error {
	switch dtype := updates.DType(); {
	case s.Combine == nil:
	case !dtype.IsPlain() || dtype == tensor.Bool || dtype.IsComplex() && (*s.Combine == kernel.Minimum || *s.Combine == kernel.Maximum):
		return fmt.Errorf("updates of type %v cannot be combined", dtype)
	case *s.Combine == kernel.Divide && dtype.IsInteger() && slices.Contains(updates.Ints(), 0):
		return errors.New("integer division by zero")
	}
	return nil
}

// apply has loops for replacing and adding. Anything else takes rounds. It returns by how
// much the target's text has grown.
func (s Scatter) apply(target matrix, places []int64, updates *tensor.Tensor) (growth int64) {
	if target.DType() == tensor.String {
		return target.put(places, updates)
	}
	var direct kernel.Scatter
	if s.Combine != nil {
		direct.Monoid = new(kernel.Sum)
	}
	if s.Combine != nil && (*s.Combine != kernel.Add || !direct.Takes(target.DType())) {
		s.applyInRounds(target, places, updates)
		return 0
	}
	byRow := func(x *tensor.Tensor) *tensor.Tensor {
		return rows.Reshape(x, x.Len()/max(target.width, 1), target.width)
	}
	direct.Into(kernel.Threads{}, byRow(target.Tensor), tensor.Vector(places...), byRow(updates), kernel.ByRow(2))
	return 0
}

// applyInRounds works in rounds, in which no place occurs twice: round k has each one's kth update.
func (s Scatter) applyInRounds(target matrix, places []int64, updates *tensor.Tensor) {
	type round struct{ to, from []int64 }
	var rounds []round
	seen := make(map[int64]int, len(places))
	for i, place := range places {
		if place < 0 {
			continue
		}
		k := seen[place]
		if seen[place]++; k == len(rounds) {
			rounds = append(rounds, round{})
		}
		rounds[k] = round{append(rounds[k].to, place), append(rounds[k].from, int64(i))}
	}
	for _, r := range rounds {
		next := matrix{updates, target.width}.take(r.from, len(r.from), target.width)
		target.put(r.to, kernel.Binary(*s.Combine, target.take(r.to, len(r.to), target.width), next))
	}
}

// locate returns the row-major position within limits of each run of coordinates.
// One that is out of range is an error or, if lenient, -1.
func locate(indices *tensor.Tensor, limits tensor.Shape, lenient bool) ([]int64, error) {
	if !indices.DType().IsInteger() {
		return nil, fmt.Errorf("the indices must be integers, not %v", indices.DType())
	}
	coordinates := kernel.Indices(indices)
	places := make([]int64, len(coordinates)/len(limits))
	for i := range places {
		for axis, c := range coordinates[i*len(limits):][:len(limits)] {
			if c >= 0 && c < int64(limits[axis]) {
				places[i] = places[i]*int64(limits[axis]) + c
				continue
			}
			if !lenient {
				return nil, fmt.Errorf("index %d has %d, which is not in [0, %d)", i, c, limits[axis])
			}
			places[i] = -1
			break
		}
	}
	return places, nil
}
