package outside_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/passes/outside"
)

var short = strings.NewReplacer(
	"$V", "tensor<4xf32>", "$D", "tensor<?xf32>", "$I", "tensor<i32>", "$B", "tensor<i1>", "$K", "tensor<3x!tf_type.string>",
	"$H", `{_xla_outside_compilation = "h"}`)

// inCluster returns a module whose cluster has the ops, which make %y of %x.
func inCluster(ops string) string {
	return short.Replace(`module attributes {tf.devices = ["/job:a/replica:0/task:0/device:CPU:0"]} {
		func.func @main(%x: $V) -> $V {
		  %r = "tf_device.cluster"() ({
		    ` + ops + `
		    tf_device.return %y : $V
		  }) {allow_soft_placement = true} : () -> $V
		  return %r : $V
		}}`)
}

func extractionCase(t *testing.T, name string) *ir.ModuleOp {
	t.Helper()
	return rewritetest.ParseFile(t, filepath.Join("testdata", outside.Extract().Name(), name+".mlir"))
}

func TestHalvesRunAfterLaterPasses(t *testing.T) {
	const devices = `devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:2"], TPU_REPLICATED_CORE_1 = ["/device:TPU:1", "/device:TPU:3"]}`
	for _, name := range []string{"nested", "nested_replicated", "dynamic", "mapped", "mapped_replicated"} {
		for _, later := range []string{
			"xla-legalize-tf-communication, xla-legalize-tf",
			"xla-legalize-tf, xla-legalize-tf-communication",
			"tf-region-control-flow-to-functional",
			"tf-device-cluster-outlining",
			"tf-functional-to-executor-conversion, tf-executor-break-up-islands, tf-replicate-to-island",
			"tf-functional-to-executor-conversion, tf-executor-split-into-island-per-op, tf-replicate-to-island{legacy-graph-export=false}," +
				"tf-parallel-execute-to-islands{legacy-graph-export=false}, tf-executor-update-control-dependencies",
		} {
			t.Run(name+"/"+later, func(t *testing.T) {
				pipeline, err := rewrite.ParsePipeline(outside.Extract().Name() + "," + later)
				require.NoError(t, err)
				before := rewritetest.Parse(t, strings.Replace(ir.Text(extractionCase(t, name)), "{n = 2", "{"+devices+", n = 2", 1))
				passtest.Runner{}.SameBehaviour(t, before, rewritetest.Run(t, before, pipeline))
			})
		}
	}
}

func TestLoweredHalvesRunInTheInterpreter(t *testing.T) {
	before := extractionCase(t, "nested_replicated")
	fn, _ := rewritetest.Run(t, before, rewrite.Pipeline{outside.Extract(), legalize.ForExecution()}).Func("main")
	got, err := ir.NewEnv(t.Context()).Run(fn.Body, tensor.Vector[float32](1, 2, 3, 4), tensor.Vector[float32](5, 6, 7, 8))
	require.NoError(t, err)
	// The trips make 2x, -2x and -x.
	assert.Equal(t, []float64{-1, -2, -3, -4}, got[0].Floats())
	assert.Equal(t, []float64{-5, -6, -7, -8}, got[1].Floats())
}

func TestEachCoresHostGetsItsShard(t *testing.T) {
	module := extractionCase(t, "mapped")
	module = rewritetest.Parse(t, strings.Replace(ir.Text(module), `"tf.Mul"`, `"tf.Record"`, 1))
	x := tensor.Of([]float32{1, 2, 3, 4, 5, 6, 7, 8}, 4, 2)
	assert.ElementsMatch(t, []string{
		"tf.Record[f32[2 2] [-1 -2 -3 -4] f32[2 2] [-1 -2 -3 -4]]",
		"tf.Record[f32[2 2] [-5 -6 -7 -8] f32[2 2] [-5 -6 -7 -8]]",
	}, passtest.Effects(t, rewritetest.Run(t, module, outside.Extract()), x))
}

func TestCaseRegionIsMirrored(t *testing.T) {
	before := rewritetest.Parse(t, inCluster(`
		%i = "tf.Index"(%x) : ($V) -> $I
		%y = "tf.CaseRegion"(%i) ({
		  "tf.Yield"(%x) : ($V) -> ()
		}, {
		  %a = "tf.Lookup"(%x) $H : ($V) -> $V
		  "tf.Yield"(%a) : ($V) -> ()
		}) {is_stateless = true} : ($I) -> $V`))
	after := rewritetest.Run(t, before, outside.Extract())
	assert.Regexp(t, `(?s)tf_device.launch.*tf.CaseRegion.*tf.Lookup.*tf_device.cluster.*tf.CaseRegion`, ir.Text(after))
	passtest.Runner{}.SameBehaviour(t, before, after)
}

func TestRefusals(t *testing.T) {
	for reason, text := range map[string]string{
		"only branches and loops": inCluster(`%y = "tf.Scope"() ({
			%a = "tf.Neg"(%x) $H : ($V) -> $V
			"tf.Yield"(%a) : ($V) -> () }) : () -> $V`),
		"inside another": inCluster(`%y = "tf.Scope"() ({
			%a = "tf.Neg"(%x) $H : ($V) -> $V
			"tf.Yield"(%a) : ($V) -> () }) $H : () -> $V`),
		"no CPU:0":              strings.Replace(inCluster(`%y = "tf.Neg"(%x) $H : ($V) -> $V`), "CPU:0", "CPU:1", 1),
		"divide among 2 cores":  strings.ReplaceAll(ir.Text(extractionCase(t, "mapped")), "4x2x", "3x2x"),
		"has no free TPU":       strings.Replace(ir.Text(extractionCase(t, "mapped")), "0, 0, 0, 1]", "0, 0, 0, 0]", 1),
		"cannot be sent there ": ir.Text(extractionCase(t, "host_string")),
	} {
		passtest.Refuses(t, rewritetest.Parse(t, text), outside.Extract(), reason)
	}
}

// runHalves runs a host half beside a compiled one, from a file.
func runHalves(t *testing.T, host, device string) error {
	t.Helper()
	path := filepath.Join(t.TempDir(), "halves.mlir")
	require.NoError(t, os.WriteFile(path, []byte(short.Replace(`func.func @main(%x: $V, %p: $B) {
		"tf_device.parallel_execute"() ({
		  %key = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> $K
		  `+host+`
		  tf_device.return
		}, {
		  `+device+`
		  tf_device.return
		}) : () -> ()
		return
	}`)), 0o600))
	model, err := tfir.Load(path)
	require.NoError(t, err)
	_, err = model.Run(t.Context(), tfir.Tensors{"arg0": tensor.Vector[float32](1, 2, 3, 4), "arg1": tensor.Scalar(false)})
	return err
}

func TestHalvesThatDoNotFitFail(t *testing.T) {
	const (
		hostWaits   = `%a = "tf._XlaRecvAtHost"(%key) {key = "a", device_ordinal = 0} : ($K) -> $V`
		deviceWaits = `%b = "tf.XlaRecvFromHost"() {key = "b", shape = #tf_type.shape<4>} : () -> $V`
		deviceSends = `"tf.XlaSendToHost"(%x) {key = "a"} : ($V) -> ()`
		fails       = `"tf.Assert"(%p, %x) : ($B, $V) -> ()`
	)
	require.NoError(t, runHalves(t, hostWaits, deviceSends))

	err := runHalves(t, hostWaits, deviceWaits)
	require.ErrorIs(t, err, mhlo.ErrDeadlock)
	assert.Regexp(t, `tf._XlaRecvAtHost at \S+ for value 0 of "a" from core 0; .* for value 0 of "b" to core 0`, err.Error())
	require.ErrorIs(t, runHalves(t, hostWaits, ""), mhlo.ErrDeadlock)
	require.ErrorIs(t, runHalves(t, strings.Replace(hostWaits, "= 0", "= 1", 1), deviceSends), mhlo.ErrDeadlock)
	require.ErrorContains(t, runHalves(t, "", deviceSends), `"a" from core 0 was sent, but nothing received it`)
	require.ErrorContains(t, runHalves(t, strings.Replace(hostWaits, "$V", "$I", 1), deviceSends), "want tensor<i32>")
	require.ErrorContains(t, runHalves(t, fails, deviceWaits), "tf.Assert")
	require.ErrorContains(t, runHalves(t, hostWaits, fails), "tf.Assert")
}

// randomProgram writes ops, half of them marked. Only marked ones have effects, as the
// halves are ordered by their transfers alone.
type randomProgram struct {
	*rand.Rand
	strings.Builder
	names int
}

type value struct{ name, typ string }

func (p *randomProgram) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// block writes some ops, and one that defines result.
func (p *randomProgram) block(values []value, depth int, result string) {
	pick := func() value { return values[len(values)-1-p.IntN(min(len(values), 4))] }
	for range 1 + p.IntN(5) {
		p.names++
		a, b, v := pick(), pick(), value{fmt.Sprintf("%%v%d", p.names), "$V"}
		switch kind := p.IntN(8); {
		case kind == 0 && depth < 3:
			p.line(`%sc = "tf.Test"(%s) $H : (%s) -> $B`, v.name, a.name, a.typ)
			p.line(`%s = "tf.IfRegion"(%[1]sc) ({`, v.name)
			p.block(values[:len(values):len(values)], depth+1, v.name+"t")
			p.line(`"tf.Yield"(%st) : ($V) -> () }, { "tf.Yield"(%%x) : ($V) -> () }) {is_stateless = false} : ($B) -> $V`, v.name)
		case kind == 1 && depth < 3:
			p.line(`%sw, %[1]s = "tf.WhileRegion"(%%two, %%x) ({ ^bb0(%[1]si: $I, %[1]ss: $V):
				%[1]sc = "tf.Cast"(%[1]si) : ($I) -> $B
				"tf.Yield"(%[1]sc) : ($B) -> () }, { ^bb0(%[1]si: $I, %[1]ss: $V):`, v.name)
			p.block(append(values[:len(values):len(values)], value{v.name + "s", "$V"}), depth+1, v.name+"t")
			p.line(`%sj = "tf.Sub"(%[1]si, %%one) : ($I, $I) -> $I
				"tf.Yield"(%[1]sj, %[1]st) : ($I, $V) -> () }) {is_stateless = false} : ($I, $V) -> ($I, $V)`, v.name)
		default:
			if p.IntN(3) == 0 {
				v.typ = "$D"
			}
			op := [...]string{`"tf.Sub"(%s, %s)`, `"tf.Record"(%s, %s) $H`}[p.IntN(2)]
			p.line(`%s = `+op+` : (%s, %s) -> %s`, v.name, a.name, b.name, a.typ, b.typ, v.typ)
		}
		values = append(values, v)
	}
	last := pick()
	p.line(`%s = "tf.Neg"(%s) : (%s) -> $V`, result, last.name, last.typ)
}

func TestRandomClustersKeepTheirResultsAndEffects(t *testing.T) {
	x := tensor.Vector[float32](0, 1, 2, 3)
	for seed := range uint64(60) {
		p := &randomProgram{Rand: rand.New(rand.NewPCG(seed, 0))}
		p.line(`%%one = "tf.Const"() {value = dense<1> : $I} : () -> $I`)
		p.line(`%%two = "tf.Const"() {value = dense<2> : $I} : () -> $I`)
		p.block([]value{{"%x", "$V"}}, 0, "%y")
		before := rewritetest.Parse(t, inCluster(p.String()))
		after := rewritetest.Run(t, before, outside.Extract())
		require.Equal(t, passtest.Results(t, before, x), passtest.Results(t, after, x), "seed %d", seed)
		require.Equal(t, passtest.Effects(t, before, x), passtest.Effects(t, after, x), "seed %d", seed)
		require.NotRegexp(t, `(?s)"tf_device.cluster".*"tf.Record"`, ir.Text(after), "seed %d", seed)
	}
}
