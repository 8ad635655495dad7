//go:build linux || (darwin && !ios)

#include "textflag.h"

// func call(entry *byte, buffers *unsafe.Pointer, scratch *loop.Header)
// The kernel returns straight to our caller.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-24
	MOVD entry+0(FP), R2
	MOVD buffers+8(FP), R0
	MOVD scratch+16(FP), R1
	JMP  (R2)

// func Pause()
// YIELD takes no time on most cores, and a barrier takes about as long as x86's PAUSE.
TEXT ·Pause(SB), NOSPLIT|NOFRAME, $0-0
	ISB $15
	RET

// func synchronize(code *byte, size int)
// The code starts a page. R2 and R3 are the shortest lines of data and of instructions.
TEXT ·synchronize(SB), NOSPLIT|NOFRAME, $0-16
	MOVD code+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1

#ifdef GOOS_darwin
	// macOS does not let a program read CTR_EL0.
	MOVD $64, R2
	MOVD $64, R3
#else
	MRS  CTR_EL0, R4
	MOVD $4, R5
	UBFX $16, R4, $4, R2
	LSL  R2, R5, R2
	AND  $15, R4, R3
	LSL  R3, R5, R3
#endif

	MOVD R0, R4

clean:
	DC  CVAU, R4
	ADD R2, R4
	CMP R1, R4
	BLO clean
	DSB $11 // ISH

invalidate:
	WORD $0xd50b7520 // IC IVAU, R0, which Go's assembler lacks
	ADD  R3, R0
	CMP  R1, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET
