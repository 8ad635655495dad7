package clock

import "time"

// epoch lets the monotonic clock be read alone.
var epoch = time.Now()

// IsFake reports whether the calling goroutine is in a bubble of package testing/synctest, whose
// clock starts in the year 2000 and stands still while anything computes.
func IsFake() bool { return time.Since(epoch) < 0 }
