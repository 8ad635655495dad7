package ir

import (
	"strconv"

	"github.com/tfir/tfir/internal/ordered"
)

// Symbol is an op that others refer to by name, with a [SymbolRef].
type Symbol interface {
	Op
	// SymbolName returns the name, which is unique in the op's block, or "" for none.
	SymbolName() string
	// IsPublic reports whether code outside the module may refer to the op.
	IsPublic() bool
}

// SymbolUser is an op whose references to symbols have rules.
type SymbolUser interface {
	Op
	// VerifySymbols checks the references. Unlike [Verifier], it is not called
	// while the op is being built, when what it refers to may not exist yet.
	VerifySymbols() error
}

// Lookup returns the symbol with the given name among b's ops, or nil.
func (b *Block) Lookup(name string) Symbol {
	if b.symbols == nil {
		return nil
	}
	if symbol := b.symbols.Get(name); b.hasAs(symbol, name) {
		LookAhead(symbol)
		return symbol
	}
	return nil
}

// hasAs reports whether an entry of b's table still holds. A renamed op leaves its old one behind.
func (b *Block) hasAs(symbol Symbol, name string) bool {
	return symbol != nil && symbol.Block() == b && symbol.SymbolName() == name
}

// UniqueName returns name if no symbol in b has it, and else the first of
// name_0, name_1, ... that is free.
func (b *Block) UniqueName(name string) string {
	unique := name
	for i := 0; b.Lookup(unique) != nil; i++ {
		unique = name + "_" + strconv.Itoa(i)
	}
	return unique
}

// Resolve returns the op of type T that ref names in the module around from.
func Resolve[T Symbol](from Op, ref SymbolRef) (T, bool) {
	var symbol Symbol
	if module, ok := Enclosing[*ModuleOp](from); ok {
		symbol = module.Top().Lookup(string(ref))
	}
	found, ok := symbol.(T)
	return found, ok
}

func (b *Block) addSymbol(op Op) {
	symbol, ok := op.(Symbol)
	if !ok || symbol.SymbolName() == "" {
		return
	}
	if b.symbols == nil {
		b.symbols = &ordered.Map[string, Symbol]{}
	}
	if entry := b.symbols.At(symbol.SymbolName()); !b.hasAs(*entry, symbol.SymbolName()) {
		*entry = symbol
	}
}

func (b *Block) removeSymbol(op Op) {
	if b.symbols == nil {
		return
	}
	if symbol, ok := op.(Symbol); ok {
		if entry := b.symbols.Find(symbol.SymbolName()); entry != nil && *entry == symbol {
			*entry = nil
		}
	}
}
