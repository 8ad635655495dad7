package kernel

// backward is the [Threads] that run one point at a time, from the last, in dirty scratch memory.
func backward(r Routine, buffers []address) {
	scratch := make([]byte, r.Scratch)
	for point := r.Points - 1; point >= 0; point-- {
		if len(scratch) > 0 {
			fill(scratch, 0xFF)
		}
		r.Run(buffers, scratch, point, 1)
	}
}
