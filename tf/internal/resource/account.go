package resource

import "sync/atomic"

// Account counts the bytes that some resources hold. The zero value is ready.
type Account struct {
	// Parent, if not nil, counts them too.
	Parent *Account
	size   atomic.Int64
}

// Size returns the count.
func (a *Account) Size() int64 { return a.size.Load() }

// Add changes the count of an account, which may be nil.
func (a *Account) Add(size int64) {
	for ; a != nil && size != 0; a = a.Parent {
		a.size.Add(size)
	}
}
