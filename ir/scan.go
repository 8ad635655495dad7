package ir

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

// maxNesting bounds how deep regions, types and attributes nest in text, so that
// no input overflows the stack.
const maxNesting = 500

// Parser reads MLIR text. Dialects meet it in the functions that they give to
// [DefineType], [DefineAttr] and [NewDirective].
//
// Its methods pass over white space and comments. One that does not find what it
// wants ends the whole parse with an error, as [Parser.Errorf] does, so callers
// have nothing to check.
type Parser struct {
	src       string // the caller's bytes, so whatever outlives the parse is cloned
	pos       int    // where the next token starts
	depth     int
	lines     lineCounter
	meter     hostmemory.Meter
	tokenCost int64 // the bytes to count for each punctuation or keyword

	aliases aliases
	caches  caches
	scope   scope
	frame   opFrame
	trails  trails
	// Stacks on which each op being read keeps its parts, to spare allocations.
	operandStack []*Value
	resultStack  []*Type

	locations locationTable
	resources map[string]string
	spelling  *Spelling
}

// bailout is what a Parser panics with. [Parser.run] turns it into an error.
type bailout struct {
	pos int
	err error
}

// Errorf ends the parse with an error at the next token.
func (p *Parser) Errorf(format string, args ...any) { p.failAt(p.pos, format, args...) }

// refuseAt is failAt for text that is past a limit.
func (p *Parser) refuseAt(pos int, format string, args ...any) {
	panic(bailout{pos, fault.Errorf(fault.ErrLimit, format, args...)})
}

func (p *Parser) failAt(pos int, format string, args ...any) {
	panic(bailout{pos, fmt.Errorf(format, args...)})
}

// expected fails, saying what is there instead.
func (p *Parser) expected(what string) {
	if p.pos == len(p.src) {
		p.Errorf("expected %s, but the text ends", what)
	}
	_, size := utf8.DecodeRuneInString(p.src[p.pos:])
	p.Errorf("expected %s, found %.40q", what, p.src[p.pos:max(p.pos+size, p.span(p.pos, wordChar))])
}

func (p *Parser) nest() {
	if p.depth++; p.depth > maxNesting {
		p.refuseAt(p.pos, "the text nests more than %d deep", maxNesting)
	}
}

func (p *Parser) unnest() { p.depth-- }

type charClass uint8

const (
	digitChar charClass = 1 << iota
	hexChar
	letterChar // starts an identifier
	wordChar   // continues one
	nameChar   // follows %, ^, # or !
	spaceChar
)

var charClasses = func() (classes [256]charClass) {
	const digits, letters = "0123456789", "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for class, members := range map[charClass]string{
		digitChar:  digits,
		hexChar:    digits + "abcdefABCDEF",
		letterChar: letters,
		wordChar:   letters + digits + "$.",
		nameChar:   letters + digits + "$.-",
		spaceChar:  " \t\r\n",
	} {
		for _, c := range []byte(members) {
			classes[c] |= class
		}
	}
	return classes
}()

func (class charClass) has(c byte) bool { return charClasses[c]&class != 0 }

// at returns the byte at pos, or 0 past the end.
func (p *Parser) at(pos int) byte {
	if pos < len(p.src) {
		return p.src[pos]
	}
	return 0
}

func (p *Parser) next() byte { return p.at(p.pos) }

// span returns where the run of characters of a class that starts at pos ends.
func (p *Parser) span(pos int, class charClass) int {
	src := p.src
	for pos < len(src) && class.has(src[pos]) {
		pos++
	}
	return pos
}

// seek moves to the first token at or after pos.
func (p *Parser) seek(pos int) {
	for pos = p.span(pos, spaceChar); p.at(pos) == '/' && p.at(pos+1) == '/'; pos = p.span(pos, spaceChar) {
		pos = p.lineEnd(pos)
	}
	p.pos = pos
}

func (p *Parser) lineEnd(pos int) int {
	if n := strings.IndexAny(p.src[pos:], "\r\n"); n >= 0 {
		return pos + n
	}
	return len(p.src)
}

// startsComment reports whether a comment starts at pos inside brackets, where
// text that no dialect understands may also hold a URL.
func (p *Parser) startsComment(pos int) bool {
	return strings.HasPrefix(p.src[pos:], "//") && p.src[pos-1] != ':' && p.src[pos-1] != '/'
}

// token consumes and returns the text up to end.
func (p *Parser) token(end int) string {
	text := p.src[p.pos:end]
	p.seek(end)
	return text
}

// Peek reports whether the punctuation or whole keyword comes next.
func (p *Parser) Peek(literal string) bool {
	return strings.HasPrefix(p.src[p.pos:], literal) &&
		(!wordChar.has(literal[len(literal)-1]) || !wordChar.has(p.at(p.pos+len(literal))))
}

// Take consumes the punctuation or keyword if it comes next, and reports whether it did.
func (p *Parser) Take(literal string) bool {
	punctuation := len(literal) == 1 && !wordChar.has(literal[0])
	if p.next() != literal[0] || !punctuation && !p.Peek(literal) {
		return false
	}
	p.spend(p.tokenCost)
	p.seek(p.pos + len(literal))
	return true
}

// spend counts memory that the text is about to take.
func (p *Parser) spend(size int64) {
	if err := p.meter.Spend(size); err != nil {
		panic(bailout{p.pos, err})
	}
}

// Expect consumes each punctuation or keyword in turn.
func (p *Parser) Expect(literals ...string) {
	for _, literal := range literals {
		if !p.Take(literal) {
			p.expected("'" + literal + "'")
		}
	}
}

// List calls item for each element of a list between the given brackets, which
// is separated by commas and may be empty.
func (p *Parser) List(open, end string, item func()) {
	if p.Expect(open); p.Take(end) {
		return
	}
	for item(); !p.Take(end); item() {
		if !p.Take(",") {
			p.expected("',' or '" + end + "'")
		}
	}
}

func (p *Parser) peekWord() string {
	if !letterChar.has(p.next()) {
		return ""
	}
	return p.src[p.pos:p.span(p.pos, wordChar)]
}

func (p *Parser) word() string {
	word := p.peekWord()
	if word == "" {
		p.expected("a keyword")
	}
	p.seek(p.pos + len(word))
	return word
}

// Word reads an identifier.
func (p *Parser) Word() string { return strings.Clone(p.word()) }

// sigilName reads a name with the character that introduces it, such as %arg0.
func (p *Parser) sigilName(sigil byte, what string) string {
	class := nameChar
	if digitChar.has(p.at(p.pos + 1)) {
		class = digitChar
	}
	end := p.span(p.pos+1, class)
	if p.next() != sigil || end == p.pos+1 {
		p.expected(what)
	}
	return p.token(end)
}

// number reads a decimal or hexadecimal literal.
func (p *Parser) number() (text string, isFloat bool) {
	end := p.pos
	if p.at(end) == '-' {
		end++
	}
	switch {
	case !digitChar.has(p.at(end)):
		p.expected("a number")
	case p.at(end) == '0' && p.at(end+1) == 'x' && hexChar.has(p.at(end+2)):
		return p.token(p.span(end+2, hexChar)), false
	}
	if end = p.span(end, digitChar); p.at(end) == '.' {
		end, isFloat = p.span(end+1, digitChar), true
	}
	if exponent := end + 1; p.at(end)|0x20 == 'e' {
		if p.at(exponent) == '-' || p.at(exponent) == '+' {
			exponent++
		}
		if digitChar.has(p.at(exponent)) {
			end, isFloat = p.span(exponent, digitChar), true
		}
	}
	return p.token(end), isFloat
}

// integerBits returns the two's complement of a literal that stands at pos. As in
// MLIR, a signless type also takes the upper half of the unsigned range.
func (p *Parser) integerBits(pos int, text string, width int, unsigned bool) uint64 {
	digits, negative := strings.CutPrefix(text, "-")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	magnitude, err := strconv.ParseUint(digits, base, width)
	if err != nil || negative && (unsigned && magnitude > 0 || magnitude > 1<<(width-1)) {
		p.failAt(pos, "%.40s is not an integer that fits its type of %d bits", text, width)
	}
	if negative {
		return -magnitude
	}
	return magnitude
}

// floatBits returns the bits of a literal that stands at pos. A hexadecimal one is those bits.
func (p *Parser) floatBits(pos int, text string, dtype tensor.DType) uint64 {
	if strings.Contains(text, "x") {
		return p.integerBits(pos, text, dtype.Bits(), true)
	}
	x, _ := strconv.ParseFloat(text, 64) // the syntax is checked, and out of range is infinite
	return dtype.FloatBits(x)
}

// Int reads an integer.
func (p *Parser) Int() int {
	pos := p.pos
	text, _ := p.number()
	n := int64(p.integerBits(pos, text, 64, false))
	if n < 0 && text[0] != '-' {
		p.failAt(pos, "%s is too large", text)
	}
	return int(n)
}

// Ints reads integers in square brackets. The result is not nil.
func (p *Parser) Ints() []int {
	ints := []int{}
	p.List("[", "]", func() { ints = append(ints, p.Int()) })
	return ints
}

// Float reads a number.
func (p *Parser) Float() float64 {
	pos := p.pos
	text, _ := p.number()
	return tensor.F64.FloatFromBits(p.floatBits(pos, text, tensor.F64))
}

// Bool reads true, false, 1 or 0.
func (p *Parser) Bool() bool {
	if p.Take("true") || p.Take("1") {
		return true
	}
	if !p.Take("false") && !p.Take("0") {
		p.expected("true or false")
	}
	return false
}

// stringEnd returns the position after the string whose quote is at start.
func (p *Parser) stringEnd(start int) int {
	for pos := start + 1; ; {
		n := strings.IndexByte(p.src[pos:], '"')
		if n < 0 || strings.IndexByte(p.src[pos:pos+n], '\n') >= 0 {
			p.failAt(start, "the string does not end on its line")
		}
		text := p.src[pos : pos+n]
		if pos += n + 1; (len(text)-len(strings.TrimRight(text, `\`)))%2 == 0 {
			return pos
		}
	}
}

// quoted reads a string, which may be a part of the source.
func (p *Parser) quoted() string {
	start := p.pos
	text := p.unescaped()
	if len(text) > 1<<10 { // the others are counted as parts
		if err := p.meter.SpendString(len(text)); err != nil {
			panic(bailout{start, err})
		}
	}
	return text
}

// unescaped is [Parser.quoted] for data, which may be of any length.
func (p *Parser) unescaped() string {
	if p.next() != '"' {
		p.expected("a string")
	}
	start := p.pos
	text := p.token(p.stringEnd(start))
	if text = text[1 : len(text)-1]; strings.IndexByte(text, '\\') < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' {
			i++
			if k := strings.IndexByte(`nt"\`, text[i]); k >= 0 {
				c = "\n\t\"\\"[k]
			} else if code, err := strconv.ParseUint(p.src[start+1+i:start+3+i], 16, 8); err == nil {
				c = byte(code)
				i++
			} else {
				p.failAt(start+i, `an escape is \n, \t, \", \\ or two hexadecimal digits`)
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

// Quoted reads a string.
func (p *Parser) Quoted() string { return strings.Clone(p.quoted()) }

// name reads an identifier or a string.
func (p *Parser) name() string {
	if p.next() == '"' {
		return p.quoted()
	}
	return p.word()
}

// Symbol reads @name and returns the name.
func (p *Parser) Symbol() string {
	if p.next() == '@' && p.at(p.pos+1) == '"' {
		p.pos++
		return p.Quoted()
	}
	return strings.Clone(p.sigilName('@', "a symbol such as @main")[1:])
}

// bracketEnd returns the position after the bracket that closes the one at start.
func (p *Parser) bracketEnd(start int) int {
	var buffer [32]byte
	open := buffer[:0]
	for pos := start; pos < len(p.src); pos++ {
		switch c := p.src[pos]; c {
		case '"':
			pos = p.stringEnd(pos) - 1
		case '<', '(', '[', '{':
			open = append(open, ">)]}"[strings.IndexByte("<([{", c)])
		case '>', ')', ']', '}':
			innermost := open[len(open)-1]
			switch {
			case c == '>' && (p.src[pos-1] == '-' || innermost != '>' && p.at(pos+1) == '='): // -> and >=
			case c != innermost:
				p.failAt(pos, "expected '%c', found '%c'", innermost, c)
			case len(open) == 1:
				return pos + 1
			default:
				open = open[:len(open)-1]
			}
		case '/':
			if p.startsComment(pos) {
				pos = p.lineEnd(pos)
			}
		case '=':
			if p.src[pos-1] == '<' && len(open) > 1 { // <=
				open = open[:len(open)-1]
			}
		}
	}
	p.failAt(start, "the '%c' is never closed", p.src[start])
	return 0
}
