package legalize

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(Communication(), "lower host transfers to sends and receives, ordered by a token")

// Communication returns the pass "xla-legalize-tf-communication". It lowers
// [tf.XlaSendToHostOp], [tf.XlaRecvFromHostOp], [tf.XlaHostComputeMlirOp] and
// [tf.XlaHostComputeOp] to an [mhlo.SendOp] or [mhlo.RecvOp] for each value, on channels
// of their own, and keeps their order by passing a token from each to the next.
//
// The token goes through mhlo.if, mhlo.case, mhlo.while, their counterparts with regions
// in tf, and func.call. A callee gains it as a last argument and result; one whose
// signature must stay, because it is public or has other references, is copied first.
// A region of a tf_device op starts a token of its own, as it would once outlined. A
// transfer in any other region, or in a function of several blocks, is an error, and
// then nothing is changed.
func Communication() rewrite.Pass {
	return rewrite.NewPass("xla-legalize-tf-communication", func(ctx context.Context, module *ir.ModuleOp) error {
		t := threader{Builder: builder.New(nil), communicates: map[ir.Op]bool{}, callees: map[ir.SymbolRef]*ir.FuncOp{}}
		if err := t.survey(module); err != nil {
			return err
		}
		for _, fn := range t.plan(module) {
			if err := ctx.Err(); err != nil {
				return err
			}
			t.function(fn)
		}
		for _, body := range t.deviceBodies(module) {
			t.start(body)
		}
		return t.Err()
	})
}

// threader passes a token through the functions of one module.
type threader struct {
	*builder.Builder
	// communicates has the calls, region ops and functions that lead to a transfer.
	communicates map[ir.Op]bool
	// callees maps the name in a call to the function, taking a token, to call instead.
	callees map[ir.SymbolRef]*ir.FuncOp
	// takesToken has the values of callees.
	takesToken    map[*ir.FuncOp]bool
	inDeviceScope bool // whether any tf_device op holds a transfer
	channel       int  // the highest in use
}

func isTransfer(op ir.Op) bool {
	switch op.(type) {
	case *tf.XlaSendToHostOp, *tf.XlaRecvFromHostOp, *tf.XlaHostComputeMlirOp, *tf.XlaHostComputeOp:
		return true
	}
	return false
}

// survey finds what communicates, from the transfers outwards and up the calls.
func (t *threader) survey(module *ir.ModuleOp) error {
	var pending []ir.Op
	calls := map[ir.SymbolRef][]ir.Op{}
	for fn := range module.Funcs() {
		for op := range ir.Walk(fn) {
			switch op := op.(type) {
			case *ir.CallOp:
				calls[op.Callee] = append(calls[op.Callee], op)
			case *mhlo.SendOp:
				t.channel = max(t.channel, op.Channel.Handle)
			case *mhlo.RecvOp:
				t.channel = max(t.channel, op.Channel.Handle)
			default:
				if isTransfer(op) {
					pending = append(pending, op)
				}
			}
		}
	}
	for i := 0; i < len(pending); i++ {
		fn, err := t.markAncestors(pending[i])
		if err != nil {
			return err
		}
		if fn == nil {
			continue
		}
		name := ir.SymbolRef(fn.Name)
		for _, call := range calls[name] {
			t.communicates[call], t.callees[name], pending = true, fn, append(pending, call)
		}
	}
	return nil
}

// markAncestors marks the ops around op, and returns its function if that is news.
func (t *threader) markAncestors(op ir.Op) (*ir.FuncOp, error) {
	for parent := op.ParentOp(); !t.communicates[parent]; parent = parent.ParentOp() {
		if isDeviceScope(parent) {
			t.inDeviceScope = true
			break
		}
		t.communicates[parent] = true
		switch parent := parent.(type) {
		case *mhlo.IfOp, *mhlo.CaseOp, *mhlo.WhileOp, *tf.IfRegionOp, *tf.CaseRegionOp, *tf.WhileRegionOp:
		case *ir.FuncOp:
			if len(parent.Body.Blocks()) > 1 {
				return nil, ir.Errorf(parent, "@%s makes host transfers, so it must have one block", parent.Name)
			}
			return parent, nil
		default:
			return nil, ir.Errorf(op, "a host transfer can be inside a branch or a loop, but not %s", parent.OpName())
		}
	}
	return nil, nil
}

func isDeviceScope(op ir.Op) bool {
	switch op.(type) {
	case *tfdevice.ClusterOp, *tfdevice.LaunchOp, *tfdevice.ParallelExecuteOp, *tfdevice.ReplicateOp:
		return true
	}
	return false
}

// deviceBodies returns the blocks of tf_device ops that need a token.
func (t *threader) deviceBodies(module *ir.ModuleOp) (bodies []*ir.Block) {
	if !t.inDeviceScope {
		return nil
	}
	seen := map[*ir.Block]bool{}
	for op := range ir.Walk(module) {
		if t.needsToken(op) && isDeviceScope(op.ParentOp()) && !seen[op.Block()] {
			bodies, seen[op.Block()] = append(bodies, op.Block()), true
		}
	}
	return bodies
}

func (t *threader) needsToken(op ir.Op) bool { return isTransfer(op) || t.communicates[op] }

// plan copies the callees whose signatures must stay, and returns the functions to
// change, in the order in which their channels are numbered.
func (t *threader) plan(module *ir.ModuleOp) []*ir.FuncOp {
	referenced := map[ir.SymbolRef]bool{} // by something other than a call
	if len(t.callees) > 0 {
		for op := range ir.Walk(module) {
			if _, isCall := op.(*ir.CallOp); !isCall {
				for ref := range ir.SymbolRefs(op) {
					referenced[ref] = true
				}
			}
		}
	}
	var funcs, copies []*ir.FuncOp
	t.takesToken = map[*ir.FuncOp]bool{}
	for fn := range module.Funcs() {
		if !t.communicates[fn] {
			continue
		}
		name := ir.SymbolRef(fn.Name)
		if funcs = append(funcs, fn); t.callees[name] == nil {
			continue
		}
		if fn.IsPublic() || referenced[name] {
			fn = t.privateCopy(fn)
			funcs, copies, t.callees[name] = append(funcs, fn), append(copies, fn), fn
		}
		t.takesToken[fn] = true
	}
	for _, fn := range copies {
		fn.Name = module.Top().UniqueName(fn.Name)
		module.Top().Append(fn)
	}
	return funcs
}

func (t *threader) privateCopy(fn *ir.FuncOp) *ir.FuncOp {
	twin := ir.Clone(fn, nil)
	twin.Visibility = "private"
	var marks []bool
	for op := range ir.Walk(fn) {
		marks = append(marks, t.communicates[op])
	}
	for op := range ir.Walk(twin) {
		t.communicates[op], marks = marks[0], marks[1:]
	}
	return twin
}

func (t *threader) function(fn *ir.FuncOp) {
	body := fn.Body.Entry()
	if !t.takesToken[fn] {
		t.start(body)
		return
	}
	token := body.AddArg(mhlo.Token)
	t.yield(body, t.block(body, token))
	fn.Type = ir.Function(ir.TypesOf(body.Args()), append(slices.Clip(fn.Type.Results()), mhlo.Token))
	for _, attrs := range []*[]ir.DictAttr{&fn.ArgAttrs, &fn.ResultAttrs} {
		if len(*attrs) > 0 {
			*attrs = append(slices.Clip(*attrs), nil)
		}
	}
}

// start passes a new token through the ops of b.
func (t *threader) start(b *ir.Block) {
	t.SetStart(b)
	t.SetLoc(b.ParentOp().Loc())
	t.block(b, mhlo.CreateToken(t.Builder))
}

// block passes token through the ops of b, and returns the token that waits for all of them.
func (t *threader) block(b *ir.Block, token *ir.Value) *ir.Value {
	for op := range b.Ops() {
		if t.Err() != nil || !t.needsToken(op) {
			continue
		}
		t.SetBefore(op)
		t.SetLoc(op.Loc())
		var results []*ir.Value
		if results, token = t.lower(op, token); t.Err() == nil {
			for i, v := range results {
				op.ResultAt(i).ReplaceAllUsesWith(v)
			}
			ir.Erase(op)
		}
	}
	return token
}

// lower creates what replaces op, and returns its results and its token.
func (t *threader) lower(op ir.Op, token *ir.Value) (results []*ir.Value, done *ir.Value) {
	var threaded ir.Op
	switch op := op.(type) {
	case *tf.XlaSendToHostOp:
		return nil, t.send([]*ir.Value{op.Input}, token, bareKey(op, op.Key, tf.SendKeySuffix), firstCore)
	case *tf.XlaRecvFromHostOp:
		return t.recv([]*ir.Value{op.Output}, token, bareKey(op, op.Key, tf.RecvKeySuffix), firstCore)
	case *tf.XlaHostComputeMlirOp:
		cores := firstCore
		if op.ManualSharding {
			cores = shardingAttr(sharding.Manual)
		}
		return t.recv(op.Outputs, t.send(op.Inputs, token, op.SendKey, cores), op.RecvKey, cores)
	case *tf.XlaHostComputeOp:
		core := shardingAttr(sharding.OnDevice(op.Core))
		return t.recv(op.Outputs, t.send(op.Inputs, token, cmp.Or(op.SendKey, op.Key), core), cmp.Or(op.RecvKey, op.Key), core)
	case *ir.CallOp:
		threaded = &ir.CallOp{Callee: ir.SymbolRef(t.callees[op.Callee].Name), Operands: append(slices.Clip(op.Operands), token)}
	case *mhlo.IfOp:
		threaded = &mhlo.IfOp{Pred: op.Pred, Then: t.branch(op.Then, token), Else: t.branch(op.Else, token)}
	case *tf.IfRegionOp:
		threaded = &tf.IfRegionOp{Cond: op.Cond, Then: t.branch(op.Then, token), Else: t.branch(op.Else, token)}
	case *mhlo.CaseOp:
		threaded = &mhlo.CaseOp{Index: op.Index, Branches: t.branches(op.Branches, token)}
	case *tf.CaseRegionOp:
		threaded = &tf.CaseRegionOp{BranchIndex: op.BranchIndex, Branches: t.branches(op.Branches, token)}
	case *mhlo.WhileOp:
		cond, body := t.loop(op.Cond, op.Body)
		threaded = &mhlo.WhileOp{Operands: append(slices.Clip(op.Operands), token), Cond: cond, Body: body}
	case *tf.WhileRegionOp:
		cond, body := t.loop(op.Cond, op.Body)
		threaded = &tf.WhileRegionOp{Input: append(slices.Clip(op.Input), token), Loop: op.Loop, Cond: cond, Body: body}
	}
	t.SetBefore(op)
	t.SetLoc(op.Loc())
	if builder.Create(t.Builder, threaded, append(ir.TypesOf(op.AllResults()), mhlo.Token)...); t.Err() != nil {
		return nil, nil
	}
	return threaded.AllResults()[:op.NumResults()], threaded.ResultAt(op.NumResults())
}

// branch takes the block of a region, and makes it return the token after its transfers.
func (t *threader) branch(region *ir.Region, token *ir.Value) *ir.Region {
	t.yield(region.Entry(), t.block(region.Entry(), token))
	return region.Take()
}

func (t *threader) branches(regions []*ir.Region, token *ir.Value) []*ir.Region {
	taken := make([]*ir.Region, len(regions))
	for i, region := range regions {
		taken[i] = t.branch(region, token)
	}
	return taken
}

// loop takes the regions of a loop, and adds a token to its state. The condition
// returns only a bool, so its transfers cannot hand their token on.
func (t *threader) loop(cond, body *ir.Region) (_, _ *ir.Region) {
	t.block(cond.Entry(), cond.Entry().AddArg(mhlo.Token))
	return cond.Take(), t.branch(body, body.Entry().AddArg(mhlo.Token))
}

// yield adds token to what b returns.
func (t *threader) yield(b *ir.Block, token *ir.Value) {
	switch end := b.Last().(type) {
	case *ir.ReturnOp:
		end.Operands = append(slices.Clip(end.Operands), token)
	case *mhlo.ReturnOp:
		end.Operands = append(slices.Clip(end.Operands), token)
	case *tf.YieldOp:
		end.Operands = append(slices.Clip(end.Operands), token)
	default:
		t.Fail(ir.Errorf(end, "cannot return the token that orders host transfers"))
	}
	t.Fail(ir.Sync(b.Last()))
}

// bareKey returns a transfer's key without the suffix that preparing for export adds.
func bareKey(op ir.Op, key, suffix string) string {
	if op.Attr(tf.TokenInputsAttr) != nil {
		return strings.TrimSuffix(key, suffix)
	}
	return key
}

var firstCore = shardingAttr(sharding.OnDevice(0))

func (t *threader) nextChannel(channelType int) mhlo.ChannelHandle {
	t.channel++
	return mhlo.ChannelHandle{Handle: t.channel, Type: channelType}
}

// send sends the values side by side, and returns the token that waits for all.
func (t *threader) send(values []*ir.Value, token *ir.Value, key string, cores ir.NamedAttr) *ir.Value {
	done := make([]*ir.Value, len(values))
	for i := range values {
		op := builder.Create(t.Builder, &mhlo.SendOp{
			Inputs: values[i : i+1], Token: token, Channel: t.nextChannel(mhlo.DeviceToHost), IsHostTransfer: true,
		})
		op.SetExtraAttrs(ir.DictAttr{mhlo.Rendezvous(mhlo.DeviceToHost, key, i), cores})
		done[i] = op.Result
	}
	return t.after(done, token)
}

// recv receives a value like each of the given ones side by side, and returns them
// and the token that waits for all.
func (t *threader) recv(like []*ir.Value, token *ir.Value, key string, cores ir.NamedAttr) ([]*ir.Value, *ir.Value) {
	var values, done []*ir.Value
	for i, v := range like {
		op := builder.Create(t.Builder, &mhlo.RecvOp{
			Token: token, Channel: t.nextChannel(mhlo.HostToDevice), IsHostTransfer: true,
		}, v.Type(), mhlo.Token)
		op.SetExtraAttrs(ir.DictAttr{mhlo.Rendezvous(mhlo.HostToDevice, key, i), cores})
		values, done = append(values, op.Values...), append(done, op.Done)
	}
	return values, t.after(done, token)
}

// after returns a token that waits for all of tokens, or previous if there are none.
func (t *threader) after(tokens []*ir.Value, previous *ir.Value) *ir.Value {
	switch len(tokens) {
	case 0:
		return previous
	case 1:
		return tokens[0]
	}
	return mhlo.AfterAll(t.Builder, tokens...)
}
