package graph_test

import (
	"testing"

	"github.com/tfir/tfir/tf/internal/passtest"
	_ "github.com/tfir/tfir/tf/passes/graph"
)

func TestCorpus(t *testing.T) {
	for folder, suite := range map[string]passtest.Suite{
		"tf-functional-to-executor-conversion":        {},
		"tf-executor-to-functional-conversion":        {},
		"tf-executor-island-coarsening":               {},
		"tf-executor-break-up-islands":                {},
		"tf-executor-split-into-island-per-op":        {},
		"tf-executor-update-control-dependencies":     {},
		"tf-executor-convert-control-to-data-outputs": {},
		"tf-executor-graph-pruning": {Changes: map[string]string{
			"dead_chain":      "an op with effects is not fetched",
			"fetched_control": "an op with effects is not fetched",
			"ops_to_preserve": "an op with effects is not fetched",
		}},
	} {
		suite.Corpus(t, folder)
	}
}
