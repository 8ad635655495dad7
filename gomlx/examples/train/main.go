// Train fits two GoMLX models to images of digits, and prints their accuracy on images
// that training never saw. Only the import of the back end is particular to tfir.
package main

import (
	"fmt"
	"log"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/train"
	"github.com/gomlx/gomlx/ml/train/loss"
	"github.com/gomlx/gomlx/ml/train/metric"
	"github.com/gomlx/gomlx/ml/train/optimizer"

	_ "github.com/tfir/tfir/gomlx"
)

const (
	batchSize = 64
	steps     = 500
)

// network returns the logits of a batch of images.
type network struct {
	name   string
	logits func(scope *model.Scope, images *graph.Node) *graph.Node
}

var networks = []network{{"MLP", mlp}, {"CNN", cnn(maxPool)}}

func mlp(scope *model.Scope, images *graph.Node) *graph.Node {
	x := graph.Reshape(images, images.Shape().Dim(0), -1)
	for i, width := range []int{256, 128} {
		x = activation.Relu(layers.DenseWithBias(scope.In("hidden%d", i), x, width))
	}
	return layers.DenseWithBias(scope.In("output"), x, classes)
}

func cnn(pool func(*graph.Node) *graph.Node) func(*model.Scope, *graph.Node) *graph.Node {
	return func(scope *model.Scope, x *graph.Node) *graph.Node {
		for i, channels := range []int{16, 32} {
			x = layers.Convolution(scope.In("convolution%d", i), x).Channels(channels).KernelSize(3).PadSame().Done()
			x = pool(activation.Relu(x))
		}
		return layers.DenseWithBias(scope.In("output"), graph.Reshape(x, x.Shape().Dim(0), -1), classes)
	}
}

func maxPool(x *graph.Node) *graph.Node { return graph.MaxPool(x).Window(2).Done() }

func main() {
	backend, err := compute.NewWithConfig("tfir")
	if err != nil {
		log.Fatal(err)
	}
	for _, net := range networks {
		accuracy, err := fit(backend, net)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %.1f%% of unseen digits are right after %d steps\n", net.name, 100*accuracy, steps)
	}
}

func newTrainer(backend compute.Backend, net network) *train.Trainer {
	store := model.NewStore()
	store.SetParam(model.ParamInitialSeed, int64(1))
	accuracy := metric.NewSparseCategoricalAccuracy("accuracy", "acc")
	return train.NewTrainer(backend, store, net.logits, loss.SparseCategoricalCrossEntropyLogits,
		optimizer.Adam().Done(), nil, []metric.Interface{accuracy})
}

// fit trains a network, and returns the share of other images that it gets right.
func fit(backend compute.Backend, net network) (float32, error) {
	training, err := digits(backend, 1, 8192)
	if err != nil {
		return 0, err
	}
	unseen, err := digits(backend, 2, 2048)
	if err != nil {
		return 0, err
	}
	trainer := newTrainer(backend, net)
	if _, err := train.NewLoop(trainer).RunSteps(training.BatchSize(batchSize, true).Infinite(true), steps); err != nil {
		return 0, err
	}
	metrics, err := trainer.Eval(unseen.BatchSize(batchSize, true))
	if err != nil {
		return 0, err
	}
	return tensors.ToScalar[float32](metrics[len(metrics)-1]), nil
}
