//go:build !linux

package preempt

const hasBeats = false

func openBeats() (wait, release func() error) { return nil, nil }
