package tfir

// InitializerTime lets a test shorten the wait.
var InitializerTime = &initializerTime
