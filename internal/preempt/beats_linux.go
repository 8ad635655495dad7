package preempt

import (
	"os"

	"golang.org/x/sys/unix"
)

const hasBeats = true

// openBeats returns a function that waits for the next beat in Go's poller of files.
func openBeats() (wait func() error, release func()) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return func() error { return err }, func() {}
	}
	every := unix.NsecToTimespec(beat.Nanoseconds())
	err = unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Interval: every, Value: every}, nil)
	file := os.NewFile(uintptr(fd), "timer")
	var count [8]byte
	return func() error {
		if err == nil {
			_, err = file.Read(count[:])
		}
		return err
	}, func() { _ = file.Close() }
}
