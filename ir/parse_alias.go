package ir

import (
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
)

// Aliases of aliases can double their text with each line, so all their uses
// together may stand for only so many bytes, and so many more for each of the source.
const aliasBudget, aliasBudgetPerByte = 64 << 20, 100

// aliases holds the definitions #name = attribute and !name = type.
type aliases struct {
	byName   map[string]alias
	expanded int // the bytes that their uses have stood for
}

type alias struct {
	value Attribute
	size  int // of the text, with the aliases in it spelled out
}

func (p *Parser) aliasDefinition() {
	p.spend(hostmemory.BytesPerName)
	start, a := p.pos, &p.aliases
	name := p.sigilName(p.next(), "the name of an alias")
	_, isAlias := a.byName[name]
	if _, isLocation := p.locations.byName[name]; isAlias || isLocation {
		p.failAt(start, "%s is defined twice", name)
	}
	if strings.Contains(name, ".") {
		p.failAt(start, "the name of an alias cannot hold a dot")
	}
	if p.Expect("="); name[0] == '#' && p.Peek("loc") {
		p.locationAlias(name)
		return
	}
	var value Attribute
	before := a.expanded
	if name[0] == '!' {
		value = p.Type()
	} else {
		value = p.Attr()
	}
	if a.byName == nil {
		a.byName = map[string]alias{}
	}
	a.byName[name] = alias{value, p.pos - start + a.expanded - before}
}

// useAlias returns what the name, sigil included, stands for, or nil.
func (p *Parser) useAlias(name string) Attribute {
	found := p.aliases.byName[name]
	p.expand(found.size)
	if name[0] == '#' {
		p.spend(4 * int64(found.size)) // an op may copy it into a list of its own
	}
	return found.value
}

func (p *Parser) expand(size int) {
	budget := aliasBudget + aliasBudgetPerByte*len(p.src)
	if p.aliases.expanded += size; p.aliases.expanded > budget {
		p.refuseAt(p.pos, "aliases stand for more than %d MiB of text", budget>>20)
	}
}

// opaque consumes the text from start to end, which no dialect understands. It
// returns that text on one line and without aliases, so that it can stand anywhere.
func (p *Parser) opaque(start, end int) string {
	text := make([]byte, 0, end-start)
	for pos := start; pos < end; {
		next := pos + 1
		switch c := p.src[pos]; {
		case c == '"':
			next = p.stringEnd(pos)
		case spaceChar.has(c), p.startsComment(pos):
			p.seek(pos)
			text, pos = append(text, ' '), p.pos
			continue
		case c == '#' || c == '!':
			next = p.span(next, nameChar)
			if value := p.useAlias(p.src[pos:next]); value != nil && p.at(next) != '<' {
				text, pos = value.AppendAttr(text), next
				continue
			}
		}
		text, pos = append(text, p.src[pos:next]...), next
	}
	p.seek(end)
	return strings.TrimRight(string(text), " ")
}

// dialectSymbol reads a type or attribute that begins with a sigil: an alias,
// #dialect.name<...> or #dialect<name ...>. If no dialect defines it, the result
// is nil and its text.
func (p *Parser) dialectSymbol(sigil byte) (value Attribute, text string) {
	start := p.pos
	name := p.sigilName(sigil, "a name")
	end := start + len(name)
	dialect, mnemonic, dotted := strings.Cut(name[1:], ".")
	if !dotted && p.at(end) != '<' {
		if value = p.useAlias(name); value == nil {
			value = p.locationAttr(p.namedLocation(start, name))
		}
		return value, ""
	}
	quoted := false
	if !dotted {
		p.Expect("<")
		quoted = p.Take(`"`)
		mnemonic = p.peekWord()
		p.seek(p.pos + len(mnemonic))
	}
	parse, spelling := lookupSymbolParser(sigil, dialect, mnemonic)
	if parse == nil {
		if p.at(end) == '<' {
			end = p.bracketEnd(end)
		}
		return nil, p.opaque(start, end)
	}
	p.noteSpelling(spelling)
	if value = parse(p); quoted {
		p.Expect(`"`)
	}
	if !dotted {
		p.Expect(">")
	}
	if dense, ok := value.(*DenseAttr); ok && p.Take(":") {
		if t := p.Type(); t != dense.Type() {
			p.Errorf("the constant is a %v, not a %v", dense.Type(), t)
		}
	}
	return value, ""
}
