package main

import (
	"testing"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute/gobackend"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/train"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newBackend(tb testing.TB, name string) compute.Backend {
	tb.Helper()
	backend, err := compute.NewWithConfig(name)
	require.NoError(tb, err)
	tb.Cleanup(backend.Finalize)
	return backend
}

func TestNetworksLearn(t *testing.T) {
	for _, net := range networks {
		t.Run(net.name, func(t *testing.T) {
			accuracy, err := fit(newBackend(t, "tfir"), net)
			require.NoError(t, err)
			assert.Greater(t, accuracy, float32(0.97))
		})
	}
}

// stepper returns a function that trains on one batch, and returns its loss.
func stepper(tb testing.TB, trainer *train.Trainer, size int) func() float32 {
	images, labels := drawDigits(1, size)
	batch := train.Batch{Inputs: []*tensors.Tensor{images}, Labels: []*tensors.Tensor{labels}}
	return func() float32 {
		metrics, err := trainer.TrainStep(batch)
		require.NoError(tb, err)
		return tensors.ToScalar[float32](metrics[0])
	}
}

// reduceMax is maxPool in a form that GoMLX's Go back end can differentiate.
func reduceMax(x *graph.Node) *graph.Node {
	dims := x.Shape().Dimensions
	return graph.ReduceMax(graph.Reshape(x, dims[0], dims[1]/2, 2, dims[2]/2, 2, dims[3]), 2, 4)
}

// comparableNetworks are those that both back ends can train.
var comparableNetworks = []network{{"MLP", mlp}, {"CNN-ReduceMax", cnn(reduceMax)}}

func TestTrainingFollowsTheGoBackend(t *testing.T) {
	for _, net := range comparableNetworks {
		t.Run(net.name, func(t *testing.T) {
			// The back ends draw other random numbers, so one copies the other's first weights.
			theirs, ours := newTrainer(newBackend(t, "go"), net), newTrainer(newBackend(t, "tfir"), net)
			theirStep, ourStep := stepper(t, theirs, 4), stepper(t, ours, 4)
			theirStep()
			for v := range theirs.Store().IterVariables() {
				value, err := v.MustValue().LocalClone()
				require.NoError(t, err)
				ours.Store().VariableWithValue(v.Path(), value).SetTrainable(v.Trainable)
			}
			for range 4 {
				assert.InEpsilon(t, theirStep(), ourStep(), 1e-3)
			}
		})
	}
}

// BenchmarkStep times a training step on tfir and on GoMLX's own Go back end.
func BenchmarkStep(b *testing.B) {
	run := func(net network, backend string) {
		b.Run(net.name+"/"+backend, func(b *testing.B) {
			step := stepper(b, newTrainer(newBackend(b, backend), net), batchSize)
			step() // compiles
			for b.Loop() {
				step()
			}
		})
	}
	for _, net := range comparableNetworks {
		run(net, "go")
		run(net, "tfir")
	}
	run(network{"CNN-MaxPool", cnn(maxPool)}, "tfir")
}
