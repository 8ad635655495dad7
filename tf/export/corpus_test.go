package export_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/internal/corpus"
)

func TestPublishedModelsComeBack(t *testing.T) {
	for _, c := range corpus.Cases(t, os.DirFS(corpus.Dir(t, "models"))) {
		t.Run(c.Name, func(t *testing.T) { checkRoundTrip(t, c) })
	}
}

func TestOpCasesComeBack(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join(corpus.Dir(t, "tf-ops"), "*.zip"))
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		for _, c := range corpus.Cases(t, corpus.Zip(t, archive)) {
			t.Run(c.Name, func(t *testing.T) { checkRoundTrip(t, c) })
		}
	}
}

// checkRoundTrip requires the exported graph to do what was recorded for the model, failing included.
func checkRoundTrip(t *testing.T, c *corpus.Case) {
	t.Helper()
	got, err := roundTrip(t, c)
	if c.Error != "" {
		require.Error(t, err, "TensorFlow fails with: %s", c.Error)
		return
	}
	require.NoError(t, err)
	require.NoError(t, c.CompareAll(got, c.Expected(t)))
}

func roundTrip(t *testing.T, c *corpus.Case) (tfir.Tensors, error) {
	t.Helper()
	source, err := tfir.ImportFS(c.FS, c.Model, tfir.WithSignature(c.Signature), tfir.WithFeeds(c.Feeds...), tfir.WithFetches(c.Fetches...))
	if err != nil {
		return nil, err
	}
	signature, err := source.Signature("")
	if err != nil {
		return nil, err
	}
	graph, err := source.GraphDef(t.Context(), "", nil)
	require.NoError(t, err)
	data, err := graph.MarshalBinary()
	require.NoError(t, err)
	model, err := tfir.LoadFS(fstest.MapFS{"graph.pb": {Data: data}}, "graph.pb")
	if err != nil {
		return nil, err
	}
	given, inputs := c.Inputs(t), tfir.Tensors{}
	for i, name := range signature.InputNames() {
		inputs[graph.Feeds[i]] = given[name]
	}
	require.Subset(t, append(graph.Fetches, graph.Feeds...), model.Signature().OutputNames(), "only fetches and unused feeds look like outputs")
	results, err := model.Run(t.Context(), inputs)
	outputs := tfir.Tensors{}
	for i, name := range signature.OutputNames() {
		outputs[name] = results[graph.Fetches[i]]
	}
	return outputs, err
}
