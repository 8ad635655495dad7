package ir

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
)

// Parse reads and verifies MLIR text. Ops outside a module are put into one. The
// ops of a dialect are known once its package is imported; others must be in the
// generic form. The error is a [*ParseError].
func Parse(filename string, text []byte) (*ModuleOp, error) {
	return Source{File: filename, Text: text}.Parse()
}

// ParseType reads one type.
func ParseType(text string) (*Type, error) { return parseWhole(text, (*Parser).Type) }

// ParseAttr reads one attribute.
func ParseAttr(text string) (Attribute, error) { return parseWhole(text, (*Parser).Attr) }

func parseWhole[T any](text string, read func(*Parser) T) (result T, err error) {
	p := newParser(Source{File: "<text>", Text: []byte(text)})
	err = p.run(func() {
		value := read(p)
		if p.pos < len(p.src) {
			p.expected("the end of the text")
		}
		result = value
	})
	return result, err
}

// Source is MLIR text and where it is from.
type Source struct {
	File string
	// Skipped is how many lines of the file come before Text.
	Skipped int
	Text    []byte
}

// SplitMarker is the line that cuts a file into parts which are read separately.
const SplitMarker = "// -----"

const byteOrderMark = "\uFEFF"

// Split returns the parts of s between the lines that are a [SplitMarker].
func (s Source) Split() []Source {
	var parts []Source
	text := bytes.TrimPrefix(s.Text, []byte(byteOrderMark))
	part, start, pos, lines := s, 0, 0, s.Skipped
	for line := range bytes.Lines(text) {
		lines++
		if string(bytes.TrimSpace(line)) == SplitMarker {
			part.Text = text[start:pos]
			parts = append(parts, part)
			part.Skipped, start = lines, pos+len(line)
		}
		pos += len(line)
	}
	part.Text = text[start:]
	return append(parts, part)
}

// Parse is the function [Parse] for s.
func (s Source) Parse() (*ModuleOp, error) { return s.parse(Verify) }

// ParseUnverified is [Source.Parse] without [Verify], for looking at broken
// programs. Nothing else may be assumed to work on the result.
func (s Source) ParseUnverified() (*ModuleOp, error) { return s.parse(func(Op) error { return nil }) }

func (s Source) parse(verify func(Op) error) (*ModuleOp, error) {
	p := newParser(s)
	var module *ModuleOp
	err := p.run(func() {
		module = p.file()
		// Until now each op is located in this text, which is where its faults are.
		if err := verify(module); err != nil {
			panic(p.locate(err))
		}
		p.applyLocations()
	})
	if err != nil {
		return nil, err
	}
	return module, nil
}

func newParser(s Source) *Parser {
	src := strings.TrimPrefix(unsafe.String(unsafe.SliceData(s.Text), len(s.Text)), byteOrderMark)
	p := &Parser{src: src, lines: lineCounter{file: s.File, first: s.Skipped + 1}, caches: newCaches()}
	p.meter, p.tokenCost = hostmemory.NewMeter(), hostmemory.BytesPerPart
	p.seek(0)
	return p
}

func (p *Parser) run(parse func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err = p.report(r)
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

func (p *Parser) file() *ModuleOp {
	switch {
	case strings.HasPrefix(p.src, "ML\xefR"):
		p.Errorf("this is MLIR bytecode, not text")
	case strings.HasPrefix(p.src, "\xff\xfe"), strings.HasPrefix(p.src, "\xfe\xff"):
		p.Errorf("the text is in UTF-16; save it as UTF-8")
	}
	module := NewModule()
	module.loc = p.here()
	top := p.openRegion(true)
	for p.pos < len(p.src) {
		switch {
		case p.next() == '#' || p.next() == '!':
			p.aliasDefinition()
		case p.Peek(metadataStart):
			p.metadata()
		default:
			p.operation(module.Top())
		}
	}
	p.closeRegion(top)
	if only, ok := module.Top().First().(*ModuleOp); ok && only.next == nil {
		Detach(only)
		module = only
	}
	module.Spelling = p.spelling
	return module
}

// ParseError is a fault in MLIR text, of its syntax or of the program that it spells.
type ParseError struct {
	Loc FileLoc
	// Excerpt is the line, or the part of a long one, with a caret below the place.
	Excerpt string
	Err     error
}

// Error returns "location: cause", with the excerpt below it.
func (e *ParseError) Error() string { return fmt.Sprintf("%v: %v\n%s", &e.Loc, e.Err, e.Excerpt) }

// Unwrap returns the cause.
func (e *ParseError) Unwrap() error { return e.Err }

func (p *Parser) report(b bailout) *ParseError {
	const reach = 80
	if b.pos == len(p.src) {
		b.pos = len(strings.TrimRight(p.src, " \t\r\n"))
	}
	start := max(strings.LastIndexByte(p.src[:b.pos], '\n')+1, b.pos-reach)
	before, after := p.src[start:b.pos], p.src[b.pos:min(len(p.src), b.pos+reach)]
	after, _, _ = strings.Cut(after, "\n")
	printable := func(r rune) rune {
		if r < ' ' || r == 0x7f || r == utf8.RuneError {
			return ' '
		}
		return r
	}
	line := strings.TrimRight(strings.Map(printable, before+after), " ")
	counter := lineCounter{file: p.lines.file, first: p.lines.first}
	return &ParseError{counter.advance(p.src, b.pos), line + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^", fault.Mark(fault.ErrBadModel, b.err)}
}

// locate finds the place in the text of the op that err blames.
func (p *Parser) locate(err error) bailout {
	blamed, ok := errors.AsType[*Error](err)
	if !ok {
		return bailout{0, err}
	}
	pos := 0
	if loc, ok := blamed.Loc.(*FileLoc); ok {
		for range loc.Line - p.lines.first {
			pos += strings.IndexByte(p.src[pos:], '\n') + 1
		}
		pos = min(pos+max(loc.Column-1, 0), len(p.src))
	}
	return bailout{pos, &Error{Op: blamed.Op, Err: blamed.Err}}
}

// lineCounter turns rising positions into lines and columns.
type lineCounter struct {
	file                  string
	first                 int
	pos, lines, lineStart int
	spare                 []FileLoc
}

func (c *lineCounter) advance(src string, pos int) FileLoc {
	passed := src[c.pos:pos]
	if n := strings.Count(passed, "\n"); n > 0 {
		c.lines += n
		c.lineStart = c.pos + strings.LastIndexByte(passed, '\n') + 1
	}
	c.pos = pos
	return FileLoc{c.file, c.first + c.lines, pos - c.lineStart + 1}
}

// here returns the location of the next token. Every op has one, so they are
// allocated in batches.
func (p *Parser) here() *FileLoc {
	c := &p.lines
	if len(c.spare) == 0 {
		c.spare = make([]FileLoc, 64)
	}
	loc := &c.spare[0]
	*loc, c.spare = c.advance(p.src, p.pos), c.spare[1:]
	return loc
}

// caches holds what source text was found to mean, since programs repeat themselves.
type caches struct {
	ops   map[string]*opKind
	types map[string]*Type
	dense map[denseKey]*DenseAttr
	names map[string]string
}

func newCaches() caches {
	return caches{
		ops: map[string]*opKind{}, types: map[string]*Type{},
		dense: map[denseKey]*DenseAttr{}, names: map[string]string{},
	}
}

// keep returns a copy of a name that may outlive the source.
func (p *Parser) keep(name string) string {
	kept, ok := p.caches.names[name]
	if !ok {
		kept = strings.Clone(name)
		p.caches.names[kept] = kept
	}
	return kept
}
