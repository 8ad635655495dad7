package analysis

import "github.com/tfir/tfir/ir"

// Resource is a piece of state that ops share: what a handle refers to, or what ops of
// one family touch without a handle, such as a channel to the host. Different resources
// do not overlap, but for [Unknown]. The numbers mean something within one [Analysis].
type Resource int

// Unknown stands for any resource but the channels of sends and receives.
const Unknown Resource = 0

type resourceKind uint8

const (
	anything resourceKind = iota
	argument              // of a function or a replicated region
	fresh                 // made anew each time that its op runs
	named                 // the same in every function
	implicit              // reached without a handle
	channel               // implicit, and ordered against itself alone
)

type resourceInfo struct {
	kind resourceKind
	name string    // of a named or implicit resource, or of a channel
	arg  *ir.Value // the argument, or the first of those that alias
}

func (a *Analysis) newResource(info resourceInfo) Resource {
	a.resources = append(a.resources, info)
	return Resource(len(a.resources) - 1)
}

// sharedResource returns the same resource for the same description.
func (a *Analysis) sharedResource(info resourceInfo) Resource {
	r, ok := a.shared[info]
	if !ok {
		r = a.newResource(info)
		a.shared[info] = r
	}
	return r
}

func (a *Analysis) kindOf(r Resource) resourceKind { return a.resources[r].kind }

// IsFresh reports whether r is made anew each time that its op runs, as a stack is, so
// that two trips of a loop never share it.
func (a *Analysis) IsFresh(r Resource) bool { return a.kindOf(r) == fresh }

// HasHandle reports whether ops reach r through a handle, unlike a channel to the host
// or the state of random ops.
func (a *Analysis) HasHandle(r Resource) bool {
	return a.kindOf(r) != implicit && a.kindOf(r) != channel
}
