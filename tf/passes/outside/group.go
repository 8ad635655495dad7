package outside

import (
	"cmp"
	"slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

// mover takes the marked ops of one block to the host, group by group. A group shares
// one round trip. It is one op, unless that hands values of unknown shape to further
// marked ops: the compiler must know the shape of what it receives, or else be given
// the ops to infer it from.
type mover struct {
	*extractor
	block *ir.Block
	// hostEnd is the op of the host half that groups go before.
	hostEnd ir.Op
	// received has what the host already has of values from the device.
	received ordered.Map[*ir.Value, *ir.Value]

	// group holds the ops that have left the block and not reached the host.
	group *ir.Region
	// gap is the op of the block that followed the last of them.
	gap ir.Op
	// awaited counts the uses that later ops have of the group's dynamic results.
	awaited int
}

// moveMarked moves the marked ops of block to just before hostEnd.
func (x *extractor) moveMarked(block *ir.Block, hostEnd ir.Op) {
	m := mover{extractor: x, block: block, hostEnd: hostEnd, group: ir.NewRegion(ir.NewBlock())}
	for op := range block.Ops() {
		marked := isMarked(op)
		if m.group.Entry().First() != nil && !m.staysOpen(op, marked) {
			m.dispatch()
		}
		if marked && x.Err() == nil && m.add(op) {
			m.dispatch()
		}
	}
}

// staysOpen reports whether the group may go on beyond op.
func (m *mover) staysOpen(op ir.Op, marked bool) bool {
	for use := range outline.Uses(op) {
		if marked && isDynamic(use.Value()) {
			return true
		}
		if !marked && m.inGroup(use.Value()) {
			return false
		}
	}
	return !marked && !op.Info().Has(ir.Terminator)
}

// add moves op into the group, and reports whether that is complete.
func (m *mover) add(op ir.Op) (complete bool) {
	for use := range outline.Uses(op) {
		if v := use.Value(); m.inGroup(v) && isDynamic(v) && !staysPut(v) {
			m.awaited--
		}
	}
	m.gap = op.NextOp()
	m.group.Entry().Append(op)
	for _, v := range op.AllResults() {
		if !isDynamic(v) || staysPut(v) {
			continue
		}
		for use := range v.Uses() {
			if !m.endsCluster(use.User()) {
				m.awaited++
				complete = complete || !runsOnHost(use.User())
			}
		}
	}
	return complete || m.awaited == 0
}

func (m *mover) inGroup(v *ir.Value) bool { return m.group.Contains(v.Block()) }

func (m *mover) endsCluster(op ir.Op) bool { return op == m.cluster.Body.Entry().Last() }

// dispatch moves the group to the host, between the transfers that it needs.
func (m *mover) dispatch() {
	ops := slices.Collect(m.group.Entry().Ops())
	last := ops[len(ops)-1]
	dynamic := slices.ContainsFunc(ops, func(op ir.Op) bool {
		return slices.ContainsFunc(m.outsideUses(op), func(use *ir.Use) bool { return isDynamic(use.Value()) })
	})
	inputs, inputUses := m.inputs(ops, dynamic)
	var outputs []*ir.Value
	for _, op := range ops {
		outputs = append(outputs, m.outputs(op, dynamic)...)
	}
	trip := roundTrip{last: last, inputs: inputs, outputs: outputs, sendKey: m.channelKey("host_compute_channel_%d_args"), recvKey: m.channelKey("host_compute_channel_%d_retvals")}
	if _, branches := last.(*tf.IfRegionOp); branches && len(ops) == 1 && len(inputs) == 1 {
		trip.sendKey = m.channelKey("if_predicate_channel_%d")
	}
	m.SetLoc(last.Loc())
	if len(inputs)+len(outputs) > 0 && m.Err() == nil {
		m.channels++
		m.deviceEnd(trip)
	}
	m.SetBefore(m.hostEnd)
	m.receive(trip, inputUses)
	for _, op := range ops {
		setExtra(op, "device", nil)
		m.hostEnd.Block().Insert(op, m.hostEnd)
	}
	if len(outputs) > 0 {
		m.sendFromHost(trip.recvKey, outputs)
	}
	m.awaited = 0
}

// deviceEnd leaves a transfer in the group's place, whose results the device goes on with.
// So do the marked ops that a shape function may come to hold.
func (m *mover) deviceEnd(trip roundTrip) {
	dynamic := slices.ContainsFunc(trip.outputs, isDynamic)
	if dynamic {
		trip.shapeModule = shapeModule(m.Builder, m.group, trip)
	}
	m.SetBefore(m.gap)
	results := m.hostCompute(trip)
	for i := 0; i < len(results) && m.Err() == nil; i++ {
		for use := range trip.outputs[i].Uses() {
			if !m.group.Contains(use.User().Block()) && (dynamic || needsDeviceValue(use.User())) {
				use.Set(results[i])
			}
		}
	}
}

func needsDeviceValue(user ir.Op) bool { return !runsOnHost(user) || hasDynamicResults(user) }

// receive gives the uses the host's copies of the inputs.
func (m *mover) receive(trip roundTrip, uses []*ir.Use) {
	if len(trip.inputs) == 0 {
		return
	}
	copies := make(map[*ir.Value]*ir.Value, len(trip.inputs))
	for i, v := range m.recvAtHost(trip.sendKey, trip.inputs) {
		input := trip.inputs[i]
		copies[input] = v
		m.received.Set(input, cmp.Or(m.received.Get(input), v))
	}
	for _, use := range uses {
		if v := copies[use.Value()]; v != nil {
			use.Set(v)
		}
	}
}

// inputs returns the values that the device must send for the group, and all the uses that
// it has of values from outside. If its results are dynamic, that is whatever can be sent.
func (m *mover) inputs(ops []ir.Op, dynamic bool) (inputs []*ir.Value, uses []*ir.Use) {
	seen := map[*ir.Value]bool{}
	for _, op := range ops {
		reuses := !dynamic && !hasDynamicResults(op)
		for use := range outline.Uses(op) {
			v := use.Value()
			if m.inGroup(v) || v.Block() == m.hostEnd.Block() || v.Block() == m.host.Entry() {
				continue
			}
			if earlier := m.received.Get(v); earlier != nil && reuses && use.User() == op && !isDynamic(v) {
				use.Set(earlier)
				continue
			}
			uses = append(uses, use)
			onDevice := m.cluster.Body.Contains(v.Block()) && (v.Def() == nil || !isMarked(v.Def()))
			switch {
			case staysPut(v) && onDevice:
				m.Fail(ir.Errorf(use.User(), "it runs on the host, and a %v cannot be sent there from the device", v.Type()))
			case staysPut(v) || seen[v]:
			// The state of an outer loop is left to that loop's mirror.
			case dynamic || onDevice && (v.Def() != nil || v.Block() == m.block):
				inputs, seen[v] = append(inputs, v), true
			}
		}
	}
	return inputs, uses
}

// outputs returns the results of op that the host must send back, and notes those that
// only the cluster returns, which the host returns instead.
func (m *mover) outputs(op ir.Op, dynamic bool) (outputs []*ir.Value) {
	sent, uses := make([]bool, op.NumResults()), m.outsideUses(op)
	for _, use := range uses {
		switch v, user := use.Value(), use.User(); {
		case sent[v.Index()] || m.endsCluster(user) && !m.mapped:
		case staysPut(v) && !runsOnHost(user):
			m.Fail(ir.Errorf(user, "it runs on the device, and a %v cannot be sent there from the host", v.Type()))
		case !staysPut(v) && (dynamic || needsDeviceValue(user)):
			outputs, sent[v.Index()] = append(outputs, v), true
		}
	}
	for _, use := range uses {
		if m.endsCluster(use.User()) && !sent[use.Value().Index()] {
			m.fromHost = append(m.fromHost, use.Index())
		}
	}
	return outputs
}

// outsideUses returns the uses of op's results beyond the group, user by user, which is
// the order in which TensorFlow lists the values of a transfer.
func (m *mover) outsideUses(op ir.Op) (uses []*ir.Use) {
	for _, v := range op.AllResults() {
		for use := range v.Uses() {
			if !m.group.Contains(use.User().Block()) {
				uses = append(uses, use)
			}
		}
	}
	if len(uses) < 2 {
		return uses
	}
	first := map[ir.Op]int{}
	for i := len(uses) - 1; i >= 0; i-- {
		first[uses[i].User()] = i
	}
	slices.SortFunc(uses, func(a, b *ir.Use) int { return cmp.Or(first[a.User()]-first[b.User()], a.Index()-b.Index()) })
	return uses
}
