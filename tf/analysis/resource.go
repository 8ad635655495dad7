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
	arg  *ir.Value // the argument, or the first of those that alias
}

// resourceName tells a resource from the others that functions share.
type resourceName struct {
	kind             resourceKind
	family, instance string
}

func (a *Analysis) newResource(info resourceInfo) Resource {
	a.resources = append(a.resources, info)
	return Resource(len(a.resources) - 1)
}

// sharedResource returns the same resource for the same name.
func (a *Analysis) sharedResource(name resourceName) Resource {
	r := a.shared.At(name)
	if *r == Unknown {
		*r = a.newResource(resourceInfo{kind: name.kind})
	}
	return *r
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
