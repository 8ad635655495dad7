//go:build !windows

package clock

import "time"

// Now returns the time since some fixed moment.
func Now() time.Duration { return time.Since(epoch) }
