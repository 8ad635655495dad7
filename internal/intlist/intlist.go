// Package intlist makes the short lists of axes and sizes that ops and kernels deal in.
// The lists that it returns are new.
package intlist

import (
	"fmt"

	"golang.org/x/exp/slices"
)

// Span returns the integers from start up to, but not including, end.
func Span(start, end int) []int {
	all := make([]int, max(end-start, 0))
	for i := range all {
		all[i] = start + i
	}
	return all
}

// Repeat returns n times value.
func Repeat(value, n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = value
	}
	return all
}

// Others returns the integers from 0 up to n that are in none of the lists, in order.
// It is nil if there are none.
func Others(n int, lists ...[]int) []int {
	var others []int
	for i := range n {
		if !slices.ContainsFunc(lists, func(list []int) bool { return slices.Contains(list, i) }) {
			others = append(others, i)
		}
	}
	return others
}

// Pick returns the items at the given positions.
func Pick[S ~[]T, T any](items S, positions []int) S {
	picked := make(S, len(positions))
	for i, p := range positions {
		picked[i] = items[p]
	}
	return picked
}

// Inverse returns the permutation that undoes permutation.
func Inverse(permutation []int) []int {
	undo := make([]int, len(permutation))
	for i, axis := range permutation {
		undo[axis] = i
	}
	return undo
}

// WrapAxis returns an axis that may count from the end as one that does not.
func WrapAxis(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, fmt.Errorf("axis %d is not in [%d, %d)", axis, -rank, rank)
	}
	return (axis + rank) % rank, nil
}

// Broadcast returns the dimensions that two shapes repeat to by NumPy's rule, if they do.
// A negative one is unknown.
func Broadcast(long, short []int) ([]int, bool) {
	if len(long) < len(short) {
		long, short = short, long
	}
	dims := append(make([]int, 0, len(long)), long...)
	for i, d := range short {
		switch size := &dims[len(long)-len(short)+i]; {
		case *size == 1, *size < 0 && d != 1:
			*size = d
		case d != 1 && d >= 0 && d != *size:
			return nil, false
		}
	}
	return dims, true
}
