package ir

import (
	"errors"
	"iter"
)

// ModuleOp is a whole program: one block of functions and other symbols.
type ModuleOp struct {
	Operation
	Name       string `ir:"sym_name,optional"`
	Visibility string `ir:"sym_visibility,optional"`
	Body       *Region
	// Spelling is the one that the module was read in and is printed in, or nil.
	Spelling *Spelling `ir:"-"`
}

var moduleInfo = Define[ModuleOp]("builtin.module", Isolated|NoTerminator).
	Syntax("[[#symbol(sym_name)]] #attributes #body", moduleBody)

// NewModule returns a module of the given ops, taken from where they were.
func NewModule(ops ...Op) *ModuleOp {
	m := &ModuleOp{Body: NewRegion(NewBlock())}
	m.info, m.self, m.Body.owner = moduleInfo, m, &m.Operation
	for _, op := range ops {
		m.Top().Append(op)
	}
	return m
}

// Top returns the module's one block.
func (m *ModuleOp) Top() *Block { return m.Body.Entry() }

// Func returns the function with the given name, or false if there is none.
func (m *ModuleOp) Func(name string) (*FuncOp, bool) {
	fn, ok := m.Top().Lookup(name).(*FuncOp)
	return fn, ok
}

// Funcs yields the module's functions in order.
func (m *ModuleOp) Funcs() iter.Seq[*FuncOp] {
	return func(yield func(*FuncOp) bool) {
		for op := range m.Top().Ops() {
			if fn, ok := op.(*FuncOp); ok && !yield(fn) {
				return
			}
		}
	}
}

// SymbolName implements [Symbol].
func (m *ModuleOp) SymbolName() string { return m.Name }

// IsPublic implements [Symbol].
func (m *ModuleOp) IsPublic() bool { return isPublic(m.Visibility) }

// Verify implements [Verifier].
func (m *ModuleOp) Verify() error {
	if len(m.Body.blocks) != 1 || len(m.Top().args) > 0 {
		return errors.New("the body must be one block without arguments")
	}
	return nil
}

func isPublic(visibility string) bool { return visibility == "" || visibility == "public" }

// Normalize implements [Normalizer]: an empty module has a block too.
func (m *ModuleOp) Normalize() error {
	if len(m.Body.blocks) == 0 {
		m.Body.Append(NewBlock())
	}
	return nil
}
