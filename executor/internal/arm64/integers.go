package arm64

import (
	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// write gives an integer the value that compute leaves in dst.
func (a *assembler) write(n codegen.Integer, compute func(dst register)) {
	if n.Register == regalloc.InMemory {
		compute(passing)
		a.transfer(storeGeneral, passing, at(scratch, n.Offset))
	} else {
		compute(n.Register)
	}
	a.anchored = nil
}

func (a *assembler) PointToBuffer(to codegen.Integer, n int) {
	a.write(to, func(dst register) { a.transfer(loadGeneral, dst, at(buffers, 8*n)) })
}

func (a *assembler) PointToScratch(to codegen.Integer, offset int) {
	a.write(to, func(dst register) { a.add(dst, scratch, offset) })
}

func (a *assembler) Set(to codegen.Integer, n int) {
	a.write(to, func(dst register) { a.set(dst, n) })
}

func (a *assembler) Copy(to, from codegen.Integer) {
	a.write(to, func(dst register) { a.add(dst, a.read(from, dst), 0) })
}

func (a *assembler) Add(to codegen.Integer, n int) {
	a.write(to, func(dst register) { a.add(dst, a.read(to, dst), n) })
}

func (a *assembler) AddProduct(to, factor codegen.Integer, n int) {
	a.write(to, func(dst register) {
		x, y := a.read(to, dst), a.read(factor, anchor)
		a.set(literal, n)
		a.anchored = nil
		a.addProduct(dst, x, y, literal)
	})
}

func (a *assembler) CountDown(counter codegen.Integer) {
	a.write(counter, func(dst register) { a.subtract(dst, a.read(counter, dst), 1) })
}

func (a *assembler) Compare(counter codegen.Integer, n int) {
	a.subtract(zero, a.read(counter, passing), n)
}

func (a *assembler) TestFirstLane(v register) {
	a.vector(umov(0), passing, v, unused)
	a.subtract(zero, passing, 0)
}
