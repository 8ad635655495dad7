package tfir

import (
	"context"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/export"
	"github.com/tfir/tfir/tf/load"
)

// GraphDef returns the named signature or, for "", the default one as a graph for
// TensorFlow. It is whole: weights and assets are constants, and a node gives variables
// and tables the contents that they have at load. Its feeds and fetches are named after
// the signature's inputs and outputs. The inputs that shapes names get those shapes.
func (s *Source) GraphDef(ctx context.Context, signature string, shapes map[string]tensor.Shape) (_ *export.Graph, err error) {
	defer blameModel(&err)
	defer fault.Recover(&err, "the export")
	module, err := s.Convert(ctx, signature, TF, shapes)
	if err != nil {
		return nil, err
	}
	e, _, err := s.lookup(signature)
	if err != nil {
		return nil, err
	}
	options := export.Options{Feeds: e.InputNames(), Fetches: e.OutputNames(), Assets: s.assets}
	if _, ok := module.Func(load.InitializerName); ok {
		options.Initializer = load.InitializerName
	}
	return export.GraphDef(ctx, module, options)
}
