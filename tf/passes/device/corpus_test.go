package device_test

import (
	"testing"

	"github.com/tfir/tfir/tf/internal/passtest"
)

func TestCorpus(t *testing.T) {
	for pass, run := range map[string]int{
		"tf-device-cluster-formation":        7,
		"tf-tpu-cluster-formation":           7,
		"tf-device-cluster-outlining":        6,
		"tf-tpu-sharding-identification":     7,
		"tf-replicate-invariant-op-hoisting": 6,
		"tf-replicate-to-island":             7,
		"tf-parallel-execute-to-islands":     6,
		"tf-launch-to-device-attribute":      5,
		"tf-embedding-program-key":           0, // a compile needs a TPU
	} {
		passtest.Suite{MinRun: run}.Corpus(t, pass)
	}
}
