package hostmemory

import (
	"os"
	"syscall"
)

// contained is read when the process starts, so that loading a model opens only its own files.
var contained = cgroupLimit(os.DirFS("/"))

// systemBounds returns the size of memory and swap or else a container's share, and what `ulimit -v` allows.
func systemBounds() (physical, addressable int64) {
	physical, addressable = unknown, unknown
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) == nil {
		physical = (int64(info.Totalram) + int64(info.Totalswap)) * int64(info.Unit)
	}
	physical = min(physical, contained)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && limit.Cur < 1<<62 {
		return physical, int64(limit.Cur)
	}
	return physical, max(addressable, physical)
}
