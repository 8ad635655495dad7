//go:build !amd64

package ir

func prefetchOps(_, _ uintptr) {}
