//go:build !linux

package preempt

const hasBeats = false

func openBeats() (wait func() (int, error), release func()) { return nil, nil }
