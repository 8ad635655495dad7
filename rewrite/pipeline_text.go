package rewrite

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
)

// maxPipelineDepth bounds the nesting in a pipeline's text.
const maxPipelineDepth = 100

// ParsePipeline reads a pipeline in MLIR's syntax, such as
//
//	builtin.module(inline, func.func(canonicalize, unroll{factor=4 full}))
//
// A name followed by parentheses is an op, as for [Nest]; any other is that of a
// registered pass. Options are parted by spaces, and a value that holds one goes
// in quotes or braces. The outer builtin.module may be left out.
func ParsePipeline(text string) (Pipeline, error) {
	p := pipelineParser{rest: text}
	pipeline, err := p.list(0)
	if err == nil && p.rest != "" {
		err = fmt.Errorf("expected a comma or the end, not %.20q", p.rest)
	}
	if err != nil {
		return nil, fmt.Errorf("pipeline, at column %d: %w", len(text)-len(p.rest)+1, err)
	}
	return pipeline, nil
}

type pipelineParser struct{ rest string }

func (p *pipelineParser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *pipelineParser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *pipelineParser) list(depth int) (Pipeline, error) {
	if depth > maxPipelineDepth {
		return nil, fault.Errorf(fault.ErrLimit, "it nests more than %d deep", maxPipelineDepth)
	}
	var pipeline Pipeline
	p.skipSpace()
	for more := p.rest != "" && p.rest[0] != ')'; more; more = p.accept(",") {
		pass, err := p.element(depth)
		if err != nil {
			return nil, err
		}
		pipeline = append(pipeline, pass)
	}
	return pipeline, nil
}

func (p *pipelineParser) element(depth int) (Pass, error) {
	p.skipSpace()
	start := p.rest
	p.rest = strings.TrimLeftFunc(start, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("(){},", r) })
	name := start[:len(start)-len(p.rest)]
	if name == "" {
		return nil, fmt.Errorf("expected the name of a pass, not %.20q", p.rest)
	}
	if p.accept("(") {
		if _, defined := ir.LookupOp(name); !defined && name != "any" {
			p.rest = start
			return nil, fmt.Errorf("there is no op %s to run passes on", name)
		}
		passes, err := p.list(depth + 1)
		if err == nil && !p.accept(")") {
			err = fmt.Errorf("expected a comma or the ) that closes %s(", name)
		}
		return nest{opName: name, passes: passes, below: depth > 0}, err
	}
	info, ok := LookupPass(name)
	if !ok {
		p.rest = start
		return nil, unknownPass(name)
	}
	options, err := p.options()
	if err != nil {
		return nil, err
	}
	return info.New(options...)
}

func unknownPass(name string) error {
	var names []string
	for _, info := range RegisteredPasses() {
		names = append(names, info.Name)
	}
	return fmt.Errorf("there is no pass %s; the passes are %s", name, strings.Join(names, ", "))
}

// options reads "{a=1 b}", if it is there.
func (p *pipelineParser) options() ([]string, error) {
	if !p.accept("{") {
		return nil, nil
	}
	var options []string
	for !p.accept("}") {
		n := optionLength(p.rest)
		if n < 0 {
			return nil, errors.New("the options are not closed by }")
		}
		option := p.rest[:n]
		if name, value, ok := strings.Cut(option, "="); ok && len(value) > 1 {
			if ends := value[:1] + value[len(value)-1:]; ends == `""` || ends == "''" || ends == "{}" {
				option = name + "=" + value[1:len(value)-1]
			}
		}
		options, p.rest = append(options, option), p.rest[n:]
	}
	return options, nil
}

// optionLength finds the first space or } outside quotes and braces, or returns -1.
func optionLength(text string) int {
	quote, depth := rune(0), 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case depth == 0 && (r == '}' || unicode.IsSpace(r)):
			return i
		case r == '"' || r == '\'':
			quote = r
		case r == '{':
			depth++
		case r == '}':
			depth--
		}
	}
	return -1
}
