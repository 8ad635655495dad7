package clock

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Package time goes by the system's tick here, which may be 16 ms long.
var (
	kernel32  = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	perSecond = read(kernel32.NewProc("QueryPerformanceFrequency"))
)

// read does not use the query's own Call, which allocates.
func read(query *windows.LazyProc) (n int64) {
	_, _, _ = syscall.SyscallN(query.Addr(), uintptr(unsafe.Pointer(&n))) // neither can fail
	return n
}

// Now returns the time since some fixed moment.
func Now() time.Duration {
	n := read(counter)
	return time.Duration(n/perSecond)*time.Second + time.Duration(n%perSecond)*time.Second/time.Duration(perSecond)
}
