package text

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tfir/tfir/fault"
)

// Pattern is a regular expression in RE2's syntax.
type Pattern struct {
	anywhere, whole *regexp.Regexp
	steps           int
	class           *byteSet // the ASCII characters that it is one of, or nil
}

// Bounds on patterns, which may come from a model's input.
const (
	maxPatterns = 256     // in the cache
	maxSteps    = 1 << 19 // of one, about as in RE2, and of all in the cache
)

var patterns = struct {
	sync.RWMutex
	compiled map[string]*Pattern
	steps    int
}{compiled: map[string]*Pattern{}}

// Compile returns the pattern for an expression. It remembers recent ones, and gives up
// on any other if begin returns an error.
func Compile(expr string, begin func() error) (*Pattern, error) {
	patterns.RLock()
	p := patterns.compiled[expr]
	patterns.RUnlock()
	if p != nil {
		return p, nil
	}
	if err := begin(); err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	steps := stepsOf(tree)
	if steps > maxSteps {
		return nil, fault.Errorf(fault.ErrLimit, "the pattern has more than %d steps once its repetitions are written out", maxSteps)
	}
	p = &Pattern{steps: steps, class: asciiClass(tree)}
	if p.anywhere, err = regexp.Compile(expr); err != nil {
		return nil, err
	}
	if p.whole, err = regexp.Compile(`\A(?:` + tree.String() + `)\z`); err != nil {
		return nil, err
	}
	patterns.Lock()
	defer patterns.Unlock()
	if patterns.steps += steps; patterns.steps > maxSteps || len(patterns.compiled) >= maxPatterns {
		clear(patterns.compiled)
		patterns.steps = steps
	}
	patterns.compiled[expr] = p
	return p, nil
}

// stepsOf returns about how many instructions an expression compiles to.
func stepsOf(tree *syntax.Regexp) int {
	steps := 1
	if tree.Op == syntax.OpLiteral {
		steps = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		steps += stepsOf(sub) * max(tree.Min, tree.Max, 1)
	}
	return steps
}

// asciiClass finds the commonest pattern in models, which strips punctuation. A table
// does that many times faster than an automaton.
func asciiClass(tree *syntax.Regexp) *byteSet {
	if tree.Op != syntax.OpCharClass || len(tree.Rune) == 0 || tree.Rune[len(tree.Rune)-1] >= utf8.RuneSelf {
		return nil
	}
	var set byteSet
	for i := 0; i < len(tree.Rune); i += 2 {
		for r := tree.Rune[i]; r <= tree.Rune[i+1]; r++ {
			set[r] = true
		}
	}
	return &set
}

// Steps returns how many states a search may be in at each byte.
func (p *Pattern) Steps() int { return p.steps }

// Cycles returns about how long a search of so many bytes takes.
func (p *Pattern) Cycles(bytes int64) float64 {
	if p.class != nil {
		return float64(bytes)
	}
	return 50 * float64(bytes)
}

// Matches reports whether all of s matches.
func (p *Pattern) Matches(s string) bool { return p.whole.MatchString(s) }

// Replacer returns a function that replaces the first match, or all. In rewrite, \0 to \9 stand
// for the groups, and \\ for a backslash. As in RE2, naming a group that there is not replaces nothing.
func (p *Pattern) Replacer(rewrite string, all bool) (func(string) string, error) {
	template, lastGroup, err := expansion(rewrite)
	switch {
	case err != nil:
		return nil, err
	case lastGroup > p.anywhere.NumSubexp():
		return func(s string) string { return s }, nil
	case all && p.class != nil && !strings.Contains(rewrite, `\`):
		return func(s string) string { return p.class.replace(s, rewrite) }, nil
	case all:
		return func(s string) string { return p.anywhere.ReplaceAllString(s, template) }, nil
	}
	return func(s string) string {
		match := p.anywhere.FindStringSubmatchIndex(s)
		if match == nil {
			return s
		}
		return s[:match[0]] + string(p.anywhere.ExpandString(nil, template, s, match)) + s[match[1]:]
	}, nil
}

// expansion returns rewrite in the syntax of [regexp.Regexp.Expand], and the last group that it names.
func expansion(rewrite string) (template string, lastGroup int, err error) {
	var out []byte
	for rest := strings.ReplaceAll(rewrite, "$", "$$"); ; rest = rest[1:] {
		literal, after, escaped := strings.Cut(rest, `\`)
		switch out, rest = append(out, literal...), after; {
		case !escaped:
			return string(out), lastGroup, nil
		case strings.HasPrefix(rest, `\`):
			out = append(out, '\\')
		case rest != "" && rest[0]-'0' <= 9:
			out, lastGroup = append(out, '$', '{', rest[0], '}'), max(lastGroup, int(rest[0]-'0'))
		default:
			return "", 0, fmt.Errorf("in the rewrite %q, a backslash must come before another or the number of a group", rewrite)
		}
	}
}

func (set *byteSet) replace(s, with string) string {
	n := set.span(s, false)
	if n == len(s) {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for ; n < len(s); n = set.span(s, false) {
		out.WriteString(s[:n])
		out.WriteString(with)
		s = s[n+1:]
	}
	out.WriteString(s)
	return out.String()
}
