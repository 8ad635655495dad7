package machine

import "github.com/tfir/tfir/internal/kernel"

// Portable returns a kernel that runs a routine in Go, on any machine. It needs no [Load].
func Portable(r kernel.Routine) *Kernel {
	k := &Kernel{points: r.Points, portable: &r}
	k.object.Scratch = r.Scratch
	return k
}
