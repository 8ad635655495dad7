// Package piecewise copies, grows, clears and compares slices of any length. Go cannot preempt its own
// routines for that, or a loop that spends its time in them. A collection waits for their end, which
// takes tens of milliseconds in fresh pages, and all of the process's goroutines wait for the collection.
package piecewise

import (
	"bytes"
	"iter"
	"unsafe"

	"github.com/tfir/tfir/internal/preempt"
)

// piece is the most bytes that are written at once.
const piece = 128 << 10

func perPiece[T any]() int { return piece / int(max(1, min(unsafe.Sizeof(*new(T)), piece))) }

// Copy is the built-in copy.
func Copy[T any](dst, src []T) int {
	n := min(len(dst), len(src))
	if n <= perPiece[T]() {
		return copyPiece(dst, src)
	}
	backwards := uintptr(unsafe.Pointer(&dst[0]))-uintptr(unsafe.Pointer(&src[0])) < uintptr(n)*unsafe.Sizeof(src[0])
	for done := 0; done < n; {
		at, count := done, min(n-done, perPiece[T]())
		if backwards {
			at = n - done - count
		}
		done += copyPiece(dst[at:at+count], src[at:])
		preempt.Point()
	}
	return n
}

// Clone returns a copy of s.
func Clone[T any](s []T) []T {
	clone := make([]T, len(s))
	Copy(clone, s)
	return clone
}

// Append is the built-in append of one element. It doubles the room that it finds full.
func Append[T any](s []T, element T) []T { return append(Grow(s, 1), element) }

// Collect returns the elements of a sequence.
func Collect[T any](elements iter.Seq[T]) (s []T) {
	for element := range elements {
		s = Append(s, element)
	}
	return s
}

// Grow returns s, or a copy with at least twice the room, such that n more elements fit.
func Grow[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return moved(s, n)
}

func moved[T any](s []T, n int) []T {
	const least = 4
	larger := make([]T, len(s), max(len(s)+n, 2*cap(s), least))
	Copy(larger, s)
	return larger
}

// Clear is the built-in clear.
func Clear[T any](s []T) {
	for len(s) > 0 {
		count := min(len(s), perPiece[T]())
		clearPiece(s[:count])
		s = s[count:]
	}
}

// Equal is [bytes.Equal].
func Equal(a, b []byte) bool {
	for len(a) == len(b) && len(a) > piece && equalPiece(a[:piece], b[:piece]) {
		a, b = a[piece:], b[piece:]
	}
	return len(a) <= piece && bytes.Equal(a, b)
}

// These are not inlined, as the start of a function is where a goroutine gives way.

//go:noinline
func copyPiece[T any](dst, src []T) int { return copy(dst, src) }

//go:noinline
func clearPiece[T any](s []T) { clear(s) }

//go:noinline
func equalPiece(a, b []byte) bool { return bytes.Equal(a, b) }
