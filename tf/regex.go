package tf

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/text"
)

// Patterns have RE2's syntax, which is that of package regexp.

// StaticRegexReplaceOp replaces the first match of Pattern in each string or, with
// ReplaceGlobal, all. In Rewrite, \0 to \9 stand for the groups.
type StaticRegexReplaceOp struct {
	StringMap
	Pattern       string `ir:"pattern"`
	Rewrite       string `ir:"rewrite"`
	ReplaceGlobal bool   `ir:"replace_global" default:"true"`
}

// RegexReplaceOp is [StaticRegexReplaceOp] with scalar operands for attributes.
type RegexReplaceOp struct {
	StringMap
	Pattern, Rewrite *ir.Value
	ReplaceGlobal    bool `ir:"replace_global" default:"true"`
}

// StaticRegexFullMatchOp tells which strings match Pattern from end to end.
type StaticRegexFullMatchOp struct {
	ir.Operation
	Input   *ir.Value
	Pattern string    `ir:"pattern"`
	Output  *ir.Value `ir:"result" tf:"=i1"`
}

// RegexFullMatchOp is [StaticRegexFullMatchOp] with a scalar operand for the attribute.
type RegexFullMatchOp struct {
	ir.Operation
	Input, Pattern *ir.Value
	Output         *ir.Value `ir:"result" tf:"=i1"`
}

var (
	_ = ir.Define[StaticRegexReplaceOp]("tf.StaticRegexReplace", ir.Pure)
	_ = ir.Define[RegexReplaceOp]("tf.RegexReplace", ir.Pure)
	_ = ir.Define[StaticRegexFullMatchOp]("tf.StaticRegexFullMatch", ir.Pure)
	_ = ir.Define[RegexFullMatchOp]("tf.RegexFullMatch", ir.Pure)
)

// patternFor compiles an expression that is about to be sought in x. One may be far slower than its text shows.
func patternFor(env *ir.Env, x *tensor.Tensor, expr string) (*text.Pattern, error) {
	pattern, err := text.Compile(expr, func() error { return env.Announce(ir.Unbounded) })
	if err != nil {
		return nil, err
	}
	return pattern, env.Announce(bytesFor(int64(pattern.Steps()), x.Size()))
}

func replaceMatches(env *ir.Env, x *tensor.Tensor, expr, rewrite string, all bool) ([]*tensor.Tensor, error) {
	pattern, err := patternFor(env, x, expr)
	if err != nil {
		return nil, err
	}
	replace, err := pattern.Replacer(rewrite, all)
	if err != nil {
		return nil, err
	}
	return shareStrings(env, x, pattern.Cycles(x.Size()), replace)
}

func matchStrings(env *ir.Env, x *tensor.Tensor, expr string) ([]*tensor.Tensor, error) {
	pattern, err := patternFor(env, x, expr)
	if err != nil {
		return nil, err
	}
	return shareStrings(env, x, pattern.Cycles(x.Size()), pattern.Matches)
}

func (op *StaticRegexReplaceOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return replaceMatches(env, in[0], op.Pattern, op.Rewrite, op.ReplaceGlobal)
}

func (op *RegexReplaceOp) Infer() ([]*ir.Type, error) {
	return perString(op.Input, tensor.String, ofStrings.expect("pattern", op.Pattern, 0), ofStrings.expect("rewrite", op.Rewrite, 0))
}

func (op *RegexReplaceOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return replaceMatches(env, in[0], firstString(in[1]), firstString(in[2]), op.ReplaceGlobal)
}

func (op *StaticRegexFullMatchOp) Infer() ([]*ir.Type, error) {
	return perString(op.Input, tensor.Bool)
}

func (op *StaticRegexFullMatchOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return matchStrings(env, in[0], op.Pattern)
}

func (op *RegexFullMatchOp) Infer() ([]*ir.Type, error) {
	return perString(op.Input, tensor.Bool, ofStrings.expect("pattern", op.Pattern, 0))
}

func (op *RegexFullMatchOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return matchStrings(env, in[0], firstString(in[1]))
}
