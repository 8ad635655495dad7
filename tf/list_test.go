package tf

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func TestAListActsAsASliceThatIsCopied(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	first, err := newList(anyShape, 0)
	require.NoError(t, err)
	lists, models := []list{first}, [][]*tensor.Tensor{nil}
	for step := range 2000 {
		from := max(0, len(lists)-1-random.IntN(3))
		l, model := lists[from], slices.Clone(models[from])
		if len(model) == 0 || random.IntN(20) == 0 {
			n := random.IntN(600)
			l, err = l.resized(n)
			model = append(model, make([]*tensor.Tensor, n)...)[:n]
		} else {
			i := random.IntN(len(model))
			model[i] = tensor.Scalar(int32(step))
			l, err = l.put(i, model[i])
		}
		require.NoError(t, err)
		l, err = listIn(l.variant())
		require.NoError(t, err)
		lists, models = append(lists, l), append(models, model)
	}
	for i, l := range lists {
		require.True(t, slices.Equal(models[i], slices.Collect(l.items())), "list %d", i)
	}
}

func TestWhatIsNoListOrTooLargeIsRefused(t *testing.T) {
	for _, x := range []*tensor.Tensor{tensor.Scalar[int32](1), tensor.Zeros(tensor.Tuple), tensor.Scalar(tensor.Zeros(tensor.Tuple, 3))} {
		_, err := listIn(x)
		require.ErrorContains(t, err, "not a tensor list")
	}
	_, err := newList(anyShape, 1<<30)
	require.ErrorContains(t, err, "length")
	l, err := newList(tensor.Vector[int32](1<<20, 1<<20), 1)
	require.NoError(t, err)
	_, err = l.read(ir.NewEnv(t.Context()), 0, anyShape, tensor.F32)
	assert.ErrorContains(t, err, "past the limit")
}
