package loop

import (
	"fmt"
	"strings"
)

var opNames = [...]string{
	For: "for", Parallel: "parallel", If: "if below", Else: "else", End: "end", While: "while",
	Store: "store", Prefetch: "prefetch", Load: "load", Gather: "gather", Const: "const", Lane: "lane", Index: "index", Copy: "copy", Assign: "assign",
	Add: "add", Sub: "sub", Mul: "mul", Div: "div", Max: "max", Min: "min", MulAdd: "muladd", MulSub: "mulsub", SubMul: "submul",
	Sqrt: "sqrt", Round: "round", Scale: "scale", Root: "root", And: "and", Or: "or", Xor: "xor",
	AddInt: "addint", SubInt: "subint", MulInt: "mulint", MaxInt: "maxint", MinInt: "minint",
	ShiftLeft: "shl", ShiftRight: "shr", ShiftLeftBy: "shlby", ShiftRightBy: "shrby", MulHalves: "mulhalves",
	ToFloat: "tofloat", ToInt: "toint", Widen: "widen", Narrow: "narrow",
	Equal: "eq", Less: "lt", LessEqual: "le", EqualInt: "eqint", LessInt: "ltint", Select: "select",
	ZipLow: "ziplow", ZipHigh: "ziphigh", Swap: "swap",
}

func (op Op) String() string { return opNames[op] }

func (a Access) String() string {
	return fmt.Sprintf("b%d[%v, %d by %d]", a.Buffer, a.Offset, a.Lanes, a.Stride)
}

func (in Instr) String() string {
	text := in.Op.String()
	if in.Dst != 0 {
		text = fmt.Sprintf("v%d = %s", in.Dst, text)
	}
	for _, arg := range in.Args {
		if arg != 0 {
			text += fmt.Sprintf(" v%d", arg)
		}
	}
	if in.Access != nil {
		text += " " + in.Access.String()
	}
	switch {
	case in.Op == Const && in.Imm != int(int32(in.Imm)):
		text += fmt.Sprintf(" %#x", uint64(in.Imm))
	case in.Op == Const:
		text += fmt.Sprintf(" %#x", uint32(in.Imm))
	case in.Imm != 0:
		text += fmt.Sprintf(" %d", in.Imm)
	}
	return text
}

// String returns the code, one instruction to a line.
func (f *Func) String() string {
	var text strings.Builder
	depth := 0
	for _, in := range f.Code {
		if in.Op == Else || in.Op == End {
			depth--
		}
		fmt.Fprintf(&text, "%*s%v\n", 2*depth, "", in)
		if in.Op < End {
			depth++
		}
	}
	return text.String()
}

// OpCount is the number of operations.
const OpCount = Op(len(opNames))
