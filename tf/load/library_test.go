package load

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir/tf/internal/pb"
)

func TestDecodingLaterGivesTheSameMessage(t *testing.T) {
	data, err := os.ReadFile("../../testdata/tf2/saved_model.pb")
	require.NoError(t, err)
	var want, got pb.SavedModel
	require.NoError(t, decoder.Unmarshal(data, &want))
	require.NoError(t, decodeLazily(data, got.ProtoReflect()))

	graph := got.GetMetaGraphs()[0].GetGraphDef()
	lazy, functions := newLibrary(graph), graph.GetLibrary().GetFunction()
	require.NotEmpty(t, functions)
	for i, fn := range functions {
		assert.Empty(t, fn.GetNodeDef())
		functions[i], err = lazy.function(fn.GetSignature().GetName())
		require.NoError(t, err)
	}
	assert.True(t, proto.Equal(&want, &got))
}

func TestADamagedFunctionIsNamed(t *testing.T) {
	data, err := proto.Marshal(&pb.Graph{Library: &pb.Graph_Library{Function: []*pb.Function{
		{Signature: &pb.OpDef{Name: "f"}, NodeDef: []*pb.Node{{Name: "node"}}},
	}}})
	require.NoError(t, err)
	var graph pb.Graph
	require.NoError(t, decodeLazily(bytes.Replace(data, []byte("\x04node"), []byte("\x7fnode"), 1), graph.ProtoReflect()))
	_, err = newLibrary(&graph).function("f")
	assert.ErrorContains(t, err, `function "f" is damaged`)
}
