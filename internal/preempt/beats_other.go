//go:build !linux

package preempt

const hasBeats = false

func openBeats() (wait func() error, release func()) { return nil, nil }
