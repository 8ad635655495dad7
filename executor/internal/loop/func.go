// Package loop is the IR that native kernels are written in: counted loops over
// vectors, with addresses that are affine in the loop variables. The lanes of a kernel
// all have 32 bits, or are all long, with 64.
//
// Every trip count and stride is a constant, so the [Builder] proves each access
// in range as it is made. It also shares equal values and hoists them out of
// loops, which leaves a back end to select instructions, assign registers and
// encode.
package loop

// Target is what a kernel's author needs to know of the machine.
type Target struct {
	Name       string
	Lanes      int  // in a vector
	Registers  int  // vector registers
	Cache      int  // bytes of cache that one core can count on for itself
	HasScale   bool // whether the back end has [Scale] and [Root]
	HasPermute bool // whether elements up to half a vector apart cost about a cycle for each vector that they span
	HasLongs   bool // whether long lanes have MulInt, MaxInt, MinInt, ShiftRight, ToFloat and ToInt
	Long       bool // whether lanes have 64 bits; see [Target.WithLongLanes]
	Threads    int  // how many may share a kernel
	Unfused    bool // whether each multiplication and addition is rounded by itself
	Resident   bool // whether all the program's constants fit one core's cache
}

// Func is a kernel. Its [Parallel] loops span a grid of points that are
// independent of each other; one call computes a run of consecutive points.
type Func struct {
	Long    bool // whether its lanes have 64 bits, and so are half as many as the back end's target says
	Buffers []Buffer
	Grid    []int // the trip counts of the parallel loops, outermost first
	Code    []Instr
	Values  int // values are numbered from 1 to this
}

// Points returns the size of the grid.
func (f *Func) Points() int {
	points := 1
	for _, n := range f.Grid {
		points *= n
	}
	return points
}

// Role says what a kernel does with a buffer.
type Role uint8

// The roles. A call is given the address of each input and output, in order.
const (
	Input   Role = iota // no store changes an element that is yet to be loaded
	Output              // only stored to
	Scratch             // private to one call
)

// Buffer is an array that a kernel reads or writes.
type Buffer struct {
	Role Role
	Len  int
	Size int // bytes in an element: 1, 2, 4 or 8, and at most a lane's. Loads extend it with zeros, and stores cut a lane to it
}

// Value is a vector. The zero Value is none.
type Value int32

// Access addresses elements of a buffer: lane i is at Offset + i·Stride.
type Access struct {
	Buffer int
	Offset Affine
	Stride int
	Lanes  int // the lanes after these are not touched, and load as anything
}

// Instr is one operation, or the start or end of a loop or branch.
type Instr struct {
	Op     Op
	Dst    Value
	Args   [3]Value
	Imm    int
	Access *Access
}

// Op is what an instruction does. Lanes are floats of their width unless its name says
// Int or it works on bits; a mask is a vector whose lanes are all ones or all zeros.
type Op uint8

// The operations.
const (
	For      Op = iota // repeat Imm times until End
	Parallel           // as For, over this call's part of the next grid dimension
	If                 // until Else, if the innermost loop's variable is below Imm
	Else
	End
	While // leave the innermost loop, which moves no address, unless the first lane of the mask Args[0] is set

	Store    // Args[0] to Access
	Prefetch // Access's first element, for the Need Imm; it may be out of range

	Load   // from Access, moved on by the integer in the first lane of Args[0] if there is one
	Gather // from Access, each lane moved on by its integer in Args[0]
	Const  // the bits Imm in every lane
	Lane   // the integers 0, 1, 2, ...
	Index  // the integer Access.Offset in every lane
	Copy
	Assign // Args[0] to the accumulator Args[1]

	Add
	Sub
	Mul
	Div
	Max // NaN if either is, and +0 is above -0
	Min
	MulAdd // Args[0]·Args[1] + Args[2], rounded once
	MulSub // Args[0]·Args[1] - Args[2]
	SubMul // Args[2] - Args[0]·Args[1]
	Sqrt
	Round // to an integer, by the Rounding Imm
	Scale // Args[0]·2^⌊Args[1]⌋
	Root  // of short lanes only: 2^(k/16 + Imm), where k is the lowest four bits

	And
	Or
	Xor
	AddInt
	SubInt
	MulInt
	MaxInt
	MinInt
	ShiftLeft    // by Imm
	ShiftRight   // by Imm, keeping the sign
	ShiftLeftBy  // by Args[1], which is unsigned: a whole lane's bits or more leave zero
	ShiftRightBy // the same, filling with zeros
	MulHalves    // of long lanes only: the product of their lower halves, which are unsigned
	ToFloat
	ToInt  // toward zero; anything if out of range
	Widen  // the IEEE float in the lower half of each lane, whatever is in the upper
	Narrow // to such a float, the nearest and ties to even, with zeros in the upper half

	Equal // these give masks, and the first three are false for NaN
	Less
	LessEqual
	EqualInt
	LessInt
	Select // Args[1] where the mask Args[0] is set, else Args[2]

	ZipLow  // a0 b0 a1 b1 ... from the lower halves
	ZipHigh // the same from the upper halves
	Swap    // lane i takes lane i xor Imm, a power of two
)

// Need is what a [Prefetch] prepares for.
type Need int

// The needs.
const (
	ToStore Need = iota // other cores give up their copies
	ToLoad
	ToLoadLater // it stays out of the first cache
)

// Rounding is a direction for [Round].
type Rounding int

// The directions.
const (
	ToEven Rounding = iota
	Down
	Up
	TowardZero
)
