//go:build !windows

package clock

import "time"

// epoch lets the monotonic clock be read alone.
var epoch = time.Now()

// Now returns the time since some fixed moment.
func Now() time.Duration { return time.Since(epoch) }
