package amd64

import (
	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// generalRegisters are those that hold streams and counters. rax and rcx are for
// passing use.
var generalRegisters = []register{rdx, rbx, rsi, 8, 9, 10, 11, 14, 15, 13, 12}

func integer(n codegen.Integer) operand {
	if n.Register == regalloc.InMemory {
		return at(rdi, n.Offset)
	}
	return inRegister(n.Register)
}

func (c *compiler) PointToBuffer(to codegen.Integer, n int) { c.copyInteger(integer(to), at(rax, 8*n)) }

func (c *compiler) PointToScratch(to codegen.Integer, offset int) {
	c.scalar(leaQ, rcx, at(rdi, offset))
	c.scalar(storeQ, rcx, integer(to))
}

func (c *compiler) Set(to codegen.Integer, n int) { c.set(integer(to), n) }

func (c *compiler) Copy(to, from codegen.Integer) { c.copyInteger(integer(to), integer(from)) }

func (c *compiler) copyInteger(to, from operand) {
	c.scalar(loadQ, rcx, from)
	c.scalar(storeQ, rcx, to)
}

func (c *compiler) Add(to codegen.Integer, n int) { c.withImmediate(addImm, integer(to), n) }

func (c *compiler) AddProduct(to, factor codegen.Integer, n int) {
	c.set(inRegister(rcx), n)
	c.scalar(mulQ, rcx, integer(factor))
	c.scalar(addToQ, rcx, integer(to))
}

func (c *compiler) CountDown(counter codegen.Integer) { c.withImmediate(subImm, integer(counter), 1) }

func (c *compiler) Compare(counter codegen.Integer, n int) {
	c.withImmediate(compareImm, integer(counter), n)
}

func (c *compiler) TestFirstLane(v register) {
	c.firstLane(vmovdStore, v, inRegister(rcx))
	c.withImmediate(compareImm, inRegister(rcx), 0)
}

// address returns the element at an offset from a stream. It may use rax and rcx.
func (c *compiler) address(stream, offset int) operand {
	home, disp := integer(c.Homes[stream]), offset*c.ElementSize(stream)
	if home.kind == direct && fits[int32](disp) {
		return at(home.reg, disp)
	}
	c.scalar(loadQ, rax, home)
	if fits[int32](disp) {
		return at(rax, disp)
	}
	c.withImmediate(addImm, inRegister(rax), disp)
	return at(rax, 0)
}
