package ir

import (
	"runtime"
	"sync"
	"weak"
)

// interned maps text to types. It holds them weakly, so that a server which
// meets ever new shapes does not grow.
var interned = struct {
	sync.Mutex
	types map[string]weak.Pointer[Type]
}{types: map[string]weak.Pointer[Type]{}}

// intern returns the one type that has this text, calling build if it is new.
func intern(text []byte, build func() *Type) *Type {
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
