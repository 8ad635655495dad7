package ir

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/exp/slices"
)

// Syntax gives ops of this kind a custom form, and returns info. Like [Define] it
// is meant for a package-level variable, and panics on a mistake.
//
// The format is the text after the op's name as it is printed, with placeholders:
//
//	"$operand, dims = $permutation #attrs : #signature"
//
//	$name           the operand, region, successor or attribute field of that name.
//	                An attribute is written plainly: 1, true, [1, 2], "text", an
//	                enum's bare name, a struct's <...>, or else in full.
//	$operands       all operands
//	#attrs          a dictionary of the attributes not named elsewhere, if any
//	#attributes     the same after the keyword "attributes"
//	#symbol(name)   a string attribute, written as @text
//	#signature      (operand types) -> result types
//	#same           the one type of all operands and results, or else #signature
//	#pairwise       a type for each operand, which the result in its place has too
//	#type(a, b)     the one type of all values in these operand and result fields
//	#types(a, b)    a type for each value in them; "operands" and "results" name all
//	#other(x, y)    the given [Directive], which stands for the attributes x and y
//	[[ ... ]]       text that is left out when its first placeholder is absent. It
//	                begins with a literal, an operand, a region or #symbol.
//
// All else is literal. Spaces and newlines matter only when printing. Result types
// that the format does not give are inferred. An op that the format cannot
// express, or that is a [SyntaxFitter] and says so, is printed in the generic form.
func (info *OpInfo) Syntax(format string, directives ...Directive) *OpInfo {
	return info.SyntaxIn(nil, format, directives...)
}

// SyntaxIn is [OpInfo.Syntax] for one spelling only, which may be [OwnNames].
func (info *OpInfo) SyntaxIn(spelling *Spelling, format string, directives ...Directive) *OpInfo {
	c := syntaxCompiler{info: info, directives: directives, syntax: &syntax{spelling: spelling}}
	if err := c.compile(format); err != nil {
		panic(fmt.Sprintf("ir: syntax of %s: %v", info.name, err))
	}
	info.syntaxes = append(info.syntaxes, c.syntax)
	return info
}

func (info *OpInfo) syntaxIn(spelling *Spelling) *syntax {
	var general *syntax
	for _, s := range info.syntaxes {
		switch s.spelling {
		case spelling:
			return s
		case nil:
			general = s
		}
	}
	return general
}

// SyntaxFitter is an op whose custom form cannot express all its states.
type SyntaxFitter interface {
	Op
	// FitsSyntax reports whether the custom form would parse back to this op. It
	// is also asked of ops that do not verify, and so guards the directives.
	FitsSyntax() bool
}

// Directive is a hand-written part of a custom form.
type Directive struct {
	name  string
	parse func(*Parser, Op)
	print func(*Printer, Op)
}

// NewDirective returns the directive that a format calls #name. T is the op's
// type, or an interface that it implements.
//
// The parse function assigns the operand, attribute, region and successor fields of
// an op that has no results yet, and reports types with [Parser.CheckTypes] and
// [Parser.AddResults].
func NewDirective[T Op](name string, parse func(p *Parser, op T), print func(p *Printer, op T)) Directive {
	return Directive{name, func(p *Parser, op Op) { parse(p, op.(T)) }, func(p *Printer, op Op) { print(p, op.(T)) }}
}

// syntax is a compiled format.
type syntax struct {
	spelling   *Spelling // nil for all
	elements   []element
	shown      attrSet // the attribute fields that are not left to #attrs
	hasAttrs   bool
	conditions []func(*Operation) bool
}

// element is one step of reading and writing a custom form.
type element struct {
	literal string // if the element is only that
	parse   func(*Parser, *Operation)
	print   func(*Printer, *Operation)
	// present says whether there is anything to write. It is nil for what is no placeholder.
	present func(*Operation) bool
	first   byte // the character that a placeholder begins with, if that is fixed
}

func parseElements(p *Parser, elements []element) {
	for i := range elements {
		if e := &elements[i]; e.literal != "" {
			p.Expect(e.literal)
		} else if e.parse != nil {
			e.parse(p, p.frame.op)
		}
	}
}

func printElements(p *Printer, elements []element) {
	for i := range elements {
		if e := &elements[i]; e.literal != "" {
			p.Text(e.literal)
		} else {
			e.print(p, p.op)
		}
	}
}

func (s *syntax) fits(o *Operation) bool {
	for _, holds := range s.conditions {
		if !holds(o) {
			return false
		}
	}
	if !s.hasAttrs && (len(o.extra) > 0 || len(o.appendFields(nil, s.shown, o.fieldAttr)) > 0) {
		return false
	}
	fitter, ok := o.self.(SyntaxFitter)
	return !ok || fitter.FitsSyntax()
}

type syntaxCompiler struct {
	info       *OpInfo
	directives []Directive
	*syntax
}

var (
	formatToken = regexp.MustCompile(`(?s)\[\[|\]\]|\$\w+|#\w+(\([\w, ]+\))?|\w+|->|.`)

	spaceElement   = element{print: func(p *Printer, _ *Operation) { p.Space() }}
	newlineElement = element{print: func(p *Printer, _ *Operation) { p.Newline() }}
)

func (c *syntaxCompiler) compile(format string) error {
	if !strings.HasPrefix(format, "(") {
		c.elements = []element{spaceElement}
	}
	var groups []int // where the open ones start
	for _, token := range formatToken.FindAllString(format, -1) {
		e, err := element{literal: token}, error(nil)
		switch {
		case token == "[[":
			groups = append(groups, len(c.elements))
			continue
		case token == "]]" && len(groups) > 0:
			start := groups[len(groups)-1]
			e, err = optionalGroup(slices.Clone(c.elements[start:]))
			c.elements, groups = c.elements[:start], groups[:len(groups)-1]
		case token == " ":
			e = spaceElement
		case token == "\n":
			e = newlineElement
		case token[0] == '$':
			e, err = c.field(token[1:], len(groups) > 0)
		case token[0] == '#':
			words := strings.FieldsFunc(token[1:], func(r rune) bool { return strings.ContainsRune("(, )", r) })
			e, err = c.directive(words[0], words[1:])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", token, err)
		}
		c.elements = append(c.elements, e)
	}
	if len(groups) > 0 {
		return errors.New("a [[ is not closed")
	}
	return nil
}

func optionalGroup(elements []element) (element, error) {
	at := slices.IndexFunc(elements, func(e element) bool { return e.present != nil })
	if at < 0 {
		return element{}, errors.New("the group has no placeholder")
	}
	anchor := elements[at]
	var lead []string
	for _, e := range elements[:at] {
		if e.literal != "" {
			lead = append(lead, e.literal)
		}
	}
	if len(lead) == 0 && anchor.first == 0 {
		return element{}, errors.New("the group must begin with a literal, an operand, a region or #symbol")
	}
	return element{
		present: anchor.present,
		parse: func(p *Parser, _ *Operation) {
			start := p.pos
			missing := slices.ContainsFunc(lead, func(literal string) bool { return !p.Take(literal) })
			if missing || anchor.first != 0 && p.next() != anchor.first {
				p.pos = start
			} else {
				parseElements(p, elements[at:])
			}
		},
		print: func(p *Printer, o *Operation) {
			if anchor.present(o) {
				printElements(p, elements)
			}
		},
	}, nil
}
