package ir

import (
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/tfir/tfir/tensor"
)

// interned maps text to types. It holds them weakly, so that a server which
// meets ever new shapes does not grow.
var interned = struct {
	sync.Mutex
	types map[string]weak.Pointer[Type]
}{types: map[string]weak.Pointer[Type]{}}

// recent holds plain tensor types by the hash of their text. Runs on open shapes ask for the same
// ones again and again, and should wait neither for the lock nor, as a weak pointer does, for a
// collection to end.
var (
	recent     [1 << 10]atomic.Pointer[Type]
	recentSeed = maphash.MakeSeed()
)

const longestRecentText = 64

// intern returns the one type that has this text, calling build if it is new.
func intern(text []byte, build func() *Type) *Type {
	if len(text) > longestRecentText {
		return internWeakly(text, build)
	}
	place := &recent[maphash.Bytes(recentSeed, text)%uint64(len(recent))]
	t := place.Load()
	if t == nil || t.text != string(text) {
		if t = internWeakly(text, build); t.dtype != tensor.Invalid && t.encoding == nil { // others may hold much
			place.Store(t)
		}
	}
	return t
}

func internWeakly(text []byte, build func() *Type) *Type {
	interned.Lock()
	defer interned.Unlock()
	if t := interned.types[string(text)].Value(); t != nil {
		return t
	}
	t := build()
	t.text, t.len = string(text), t.countElements()
	interned.types[t.text] = weak.Make(t)
	runtime.AddCleanup(t, forgetType, t.text)
	return t
}

func forgetType(text string) {
	interned.Lock()
	defer interned.Unlock()
	if interned.types[text].Value() == nil {
		delete(interned.types, text)
	}
}
