#include "textflag.h"

#define PREFETCH_OP(address) \
	PREFETCHT1 (address)    \
	PREFETCHT1 64(address)  \
	PREFETCHT1 128(address) \
	PREFETCHT1 192(address) \
	PREFETCHT1 256(address) \
	PREFETCHT1 320(address)

// func prefetchOps(address, distance uintptr)
TEXT ·prefetchOps(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	MOVQ AX, BX
	ADDQ distance+8(FP), AX
	SUBQ distance+8(FP), BX
	PREFETCH_OP(AX)
	PREFETCH_OP(BX)
	RET
