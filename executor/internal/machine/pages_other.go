//go:build !linux

package machine

func preferHugePages([]byte) {}
