package preempt

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

const hasBeats = true

// openBeats returns a function that waits for the next beat in Go's poller of files, and returns
// how many there were since its last call.
func openBeats() (wait func() (int, error), release func()) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return func() (int, error) { return 0, err }, func() {}
	}
	every := unix.NsecToTimespec(beat.Nanoseconds())
	err = unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Interval: every, Value: every}, nil)
	file := os.NewFile(uintptr(fd), "timer")
	var count [8]byte
	return func() (int, error) {
		if err == nil {
			_, err = file.Read(count[:])
		}
		return int(binary.NativeEndian.Uint64(count[:])), err
	}, func() { _ = file.Close() }
}
