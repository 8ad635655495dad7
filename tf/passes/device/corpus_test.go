package device_test

import (
	"testing"

	"github.com/tfir/tfir/tf/internal/passtest"
)

func TestCorpus(t *testing.T) {
	for pass, run := range map[string]int{
		"tf-device-cluster-formation":        0,
		"tf-tpu-cluster-formation":           0,
		"tf-device-cluster-outlining":        0,
		"tf-tpu-sharding-identification":     0,
		"tf-replicate-invariant-op-hoisting": 0,
		"tf-replicate-to-island":             0,
		"tf-parallel-execute-to-islands":     0,
		"tf-launch-to-device-attribute":      0,
		"tf-embedding-program-key":           0, // a compile needs a TPU
	} {
		passtest.Suite{MinRun: run}.Corpus(t, pass)
	}
}
