package tf

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/resource"
)

// Store is the state that outlives a run: a model's variables, tables and random
// streams, and the assets that it may read. It is safe for concurrent use.
//
// At run time a resource handle is a string scalar that names a resource, of the store
// or of the run alone. Ops find both through the context that [Store.Begin] returns.
type Store struct {
	assets map[string]string
	turn   chan struct{} // holds a token during a run that writes

	account   resource.Account // of all resources, those of runs under way included
	resources sync.Map         // *shared, by the text of their handles
	names     sync.Map         // the same, by qualifiedName
}

// shared is a resource of a store.
type shared struct {
	handle   *tensor.Tensor
	resource any
}

// NewStore returns a store with no resources yet. The assets are the only files that
// ops can read: their contents, by the names that the model uses for them.
func NewStore(assets map[string]string) *Store {
	return &Store{assets: assets, turn: make(chan struct{}, 1)}
}

// Size returns about how many bytes the variables and tables hold. An executor that is given
// it as its StateSize counts them towards its limit of memory.
func (s *Store) Size() int64 { return s.account.Size() }

// accountOf returns the account of the store that env runs with.
func accountOf(env *ir.Env) *resource.Account {
	r, _ := runOf(env) // a resource is made only in a run
	return &r.store.account
}

// StoreAccess is what a function does with a [Store].
type StoreAccess uint8

// The kinds of access, each of which includes those before it.
const (
	NoStore StoreAccess = iota
	ReadsStore
	WritesStore
)

// storeUser is an op that needs a store although it has no handle, or that writes.
type storeUser interface{ storeAccess() StoreAccess }

// writesStore is embedded in the ops that change a variable or a table.
type writesStore struct{}

func (writesStore) storeAccess() StoreAccess { return WritesStore }

// ChangesStore reports whether op itself changes a variable or a table.
func ChangesStore(op ir.Op) bool {
	user, ok := op.(storeUser)
	return ok && user.storeAccess() == WritesStore
}

// AccessOf returns what fn and the functions that it reaches do with a store.
func AccessOf(fn *ir.FuncOp) StoreAccess {
	access := NoStore
	for _, reached := range ir.Reachable(fn) {
		for op := range ir.Walk(reached) {
			if user, ok := op.(storeUser); ok {
				access = max(access, user.storeAccess())
			}
			for i := range op.NumResults() {
				if IsResource(op.ResultAt(i).Type()) {
					access = max(access, ReadsStore)
				}
			}
		}
	}
	return access
}

// IsResource reports whether t is a tensor of resource handles.
func IsResource(t *ir.Type) bool {
	if !t.IsTensor() {
		return false
	}
	handle, ok := t.Elem().Def().(HandleType)
	return ok && !handle.Variant
}

// Run is one run's use of a store. It is the context to run in.
type Run struct {
	context.Context //nolint:containedctx // it is one
	store           *Store
	writes          bool
	lease           *resource.Lease        // apart, so that variables do not keep the run
	latest          atomic.Pointer[shared] // ops on one resource tend to follow each other
	stragglers      aside.Stragglers

	mu      sync.Mutex
	locals  []any
	account resource.Account // of the locals

	updating sync.Mutex // held in RunExclusively
}

type runKey struct{}

// Begin starts a run, which the caller must end. Runs that write take turns, so that an
// update made of a read and a write is never lost; it fails only if ctx ends while it
// waits. Runs that only read never wait, and see each variable whole.
func (s *Store) Begin(ctx context.Context, access StoreAccess) (*Run, error) {
	if access == WritesStore {
		if err := s.awaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	return &Run{Context: ctx, store: s, writes: access == WritesStore, lease: &resource.Lease{}, account: resource.Account{Parent: &s.account}}, nil
}

func (s *Store) awaitTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}: // which is quicker than a choice of two
		return nil
	default:
	}
	defer preempt.Watch(ctx)()
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// End lets the next run that writes begin, and that may overwrite the tensors which this one
// read from variables. An executor's results are copies.
func (r *Run) End() {
	if r.stragglers.Any() {
		r.stragglers.After(r.letGo)
	} else {
		r.letGo()
	}
	if r.writes {
		r.writes = false
		<-r.store.turn
	}
}

// letGo says that no op of the run is at work any more.
func (r *Run) letGo() {
	r.lease.End()
	if size := r.account.Size(); size != 0 {
		r.account.Add(-size)
	}
}

// Value implements [context.Context].
func (r *Run) Value(key any) any {
	switch key.(type) {
	case runKey:
		return r
	case aside.StragglersKey:
		return &r.stragglers
	}
	return r.Context.Value(key)
}

func runOf(env *ir.Env) (*Run, error) {
	if r, ok := env.Context().Value(runKey{}).(*Run); ok {
		return r, nil
	}
	return nil, errors.New("the op has state, and so must run in a context from tf.Store.Begin")
}

// RunExclusively runs a region while no other goroutine of the run is in this function.
// It is for the updates of replicas, and the region must not wait for one of them.
func RunExclusively(env *ir.Env, region *ir.Region) ([]*tensor.Tensor, error) {
	r, err := runOf(env)
	if err != nil {
		return nil, err
	}
	r.updating.Lock()
	defer r.updating.Unlock()
	return env.Run(region)
}

// localPrefix begins the handles of a run's own resources. No container's name has it.
const localPrefix = "#"

// NewLocalResource returns a handle to a resource that lives until the run ends.
func NewLocalResource[T any](env *ir.Env, resource T) (*tensor.Tensor, error) {
	r, err := runOf(env)
	if err != nil {
		return nil, err
	}
	const overhead = 256 // bytes, which a loop may ask for again and again
	if err := env.Reserve(overhead); err != nil {
		return nil, err
	}
	r.account.Add(overhead)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.locals = append(r.locals, resource)
	return tensor.Scalar(localPrefix + strconv.Itoa(len(r.locals)-1)), nil
}

// SharedResource returns a handle to the store's resource of the given name, which
// create makes if there is none yet.
func SharedResource[T any](env *ir.Env, container, name string, create func() (T, error)) (*tensor.Tensor, error) {
	r, err := runOf(env)
	if err != nil {
		return nil, err
	}
	found, ok := r.store.names.Load(qualifiedName{container, name})
	if !ok {
		resource, err := create()
		if err != nil {
			return nil, err
		}
		text := container + "/" + name
		found, _ = r.store.resources.LoadOrStore(text, &shared{tensor.Scalar(text), resource}) // another run may be first
		r.store.names.Store(qualifiedName{container, name}, found)
	}
	r.latest.Store(found.(*shared))
	return found.(*shared).handle, nil
}

// qualifiedName is a resource's container and name.
type qualifiedName [2]string

// ResourceOf returns what a handle refers to, which must be a T.
func ResourceOf[T any](env *ir.Env, handle *tensor.Tensor) (resource T, err error) {
	r, err := runOf(env)
	if err != nil {
		return resource, err
	}
	if latest := r.latest.Load(); latest != nil && latest.handle == handle {
		if resource, ok := latest.resource.(T); ok {
			return resource, nil
		}
	}
	if handle.DType() != tensor.String || handle.Len() != 1 {
		return resource, fmt.Errorf("a %v is not one resource handle", ir.TypeOf(handle))
	}
	name := tensor.Data[string](handle)[0]
	resource, ok := r.find(name).(T)
	if !ok {
		return resource, fmt.Errorf("the handle %q refers to no resource of the kind that the op takes", name)
	}
	return resource, nil
}

func (r *Run) find(name string) any {
	number, local := strings.CutPrefix(name, localPrefix)
	if !local {
		if found, ok := r.store.resources.Load(name); ok {
			return found.(*shared).resource
		}
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(r.locals) {
		return r.locals[i]
	}
	return nil
}

// heldTypes returns the types of what a handle refers to, or nil unless there are n.
func heldTypes(handle *ir.Value, n int) []*ir.Type {
	if !IsResource(handle.Type()) {
		return nil
	}
	if held := handle.Type().Elem().Def().(HandleType).Subtypes; len(held) == n {
		return held
	}
	return nil
}

// declaredType returns the type that an op was given for a result that it cannot infer.
func declaredType(result *ir.Value) ([]*ir.Type, error) {
	if result == nil {
		return nil, errors.New("the result's type must be given, since the handle does not tell it")
	}
	return []*ir.Type{result.Type()}, nil
}
