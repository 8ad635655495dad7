//go:build !darwin

package machine

func onlySignedCodeRuns() bool { return false }
