package tfir

import (
	"context"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/tf/load"
)

// Option changes how a model is loaded or run.
type Option func(*settings)

type settings struct {
	ctx       context.Context //nolint:containedctx // for the initializer, which runs after Import has returned
	signature string
	load      load.Options
	executor  executor.Options
	vault     *executor.Vault // for the one signature that will be compiled, or nil
}

// WithSignature chooses the signature to run, or the function of an MLIR module. The
// default is "serving_default", or else "main", or else the only one.
func WithSignature(name string) Option { return func(s *settings) { s.signature = name } }

// WithTags chooses among a SavedModel's graphs. The default is the only one, or else
// the one tagged "serve".
func WithTags(tags ...string) Option { return func(s *settings) { s.load.Tags = tags } }

// WithFeeds makes tensors of a TensorFlow graph, named as "node" or "node:k", the
// inputs. Placeholders that the outputs need are inputs even without it. For a
// SavedModel it counts only together with [WithFetches].
func WithFeeds(names ...string) Option { return func(s *settings) { s.load.Feeds = names } }

// WithFetches makes tensors of a TensorFlow graph the outputs. For a GraphDef the
// default is the nodes that nothing uses.
func WithFetches(names ...string) Option { return func(s *settings) { s.load.Fetches = names } }

// WithThreads limits the cores that one run may use. The default, 0, is GOMAXPROCS.
func WithThreads(n int) Option { return func(s *settings) { s.executor.Threads = n } }

// WithPortable says whether to run Go loops in place of machine code.
func WithPortable(portable bool) Option { return func(s *settings) { s.executor.Portable = portable } }

// WithMaxMemory limits the bytes that a model's weights, its state and the tensors of all its
// runs take together. The default, 0, is [github.com/tfir/tfir/ir.DefaultMaxMemory].
func WithMaxMemory(bytes int64) Option {
	return func(s *settings) { s.load.MaxMemory, s.executor.MaxMemory = bytes, bytes }
}

// WithContext lets ctx end the model's initializer, which [Load] or [Source.Compile] runs.
// By default one that takes more than a minute is an [ErrLimit]. Runs have contexts of their own.
func WithContext(ctx context.Context) Option { return func(s *settings) { s.ctx = ctx } }
