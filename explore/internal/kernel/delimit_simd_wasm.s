//go:build go1.27 && goexperiment.simd

#include "textflag.h"

// Package archsimd has no way to i8x16.bitmask.

// SIXTEEN adds the bits of the bytes at an offset to R4, for a newline or quote, and to R5, for a delimiter.
#define SIXTEEN(offset) \
	Get R2; I32WrapI64; V128Load $offset; Set V3 \
	Get V3; Get V1; I8x16Eq; Get V3; Get V2; I8x16Eq; V128Or \
	I8x16Bitmask; I64ExtendI32U; I64Const $offset; I64Shl; Get R4; I64Or; Set R4 \
	Get V3; Get V0; I8x16Eq \
	I8x16Bitmask; I64ExtendI32U; I64Const $offset; I64Shl; Get R5; I64Or; Set R5

// func markDelimitersSIMD(all, breaks []uint64, text []byte, delimiter, newline, quote byte)
TEXT ·markDelimitersSIMD(SB), NOSPLIT, $0-75
	MOVD all_base+0(FP), R0
	MOVD breaks_base+24(FP), R1
	MOVD text_base+48(FP), R2
	MOVD all_len+8(FP), R3
	I32Load8U delimiter+72(FP); I8x16Splat; Set V0
	I32Load8U newline+73(FP); I8x16Splat; Set V1
	I32Load8U quote+74(FP); I8x16Splat; Set V2

word:
	Loop
		Get R3; I64Eqz
		If
			RET
		End
		MOVD $0, R4
		MOVD $0, R5
		SIXTEEN(0)
		SIXTEEN(16)
		SIXTEEN(32)
		SIXTEEN(48)
		Get R0; I32WrapI64; Get R4; Get R5; I64Or; I64Store $0
		MOVD R4, 0(R1)
		MOVD $8(R0), R0
		MOVD $8(R1), R1
		MOVD $64(R2), R2
		MOVD $-1(R3), R3
		Br word
	End
	UNDEF
