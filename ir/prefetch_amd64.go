package ir

// prefetchOps starts to load the cache lines of a usual op, at that distance on either side of
// address. Any numbers are harmless.
func prefetchOps(address, distance uintptr)
