//go:build !linux

package hostmemory

func systemBounds() (physical, addressable int64) { return unknown, unknown }
