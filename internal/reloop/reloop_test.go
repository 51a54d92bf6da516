package reloop

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func moduleOf(body []byte) []byte {
	return appendSized(append([]byte(header), codeSection), appendSized([]byte{1}, body))
}

// countdown is "for n != 0 { n-- }" as Go's assembler lays it out, with n in local 1.
var countdown = []byte{
	0, opLoop, noResult, opBlock, noResult, opBlock, noResult, opBlock, noResult, opBlock, noResult,
	opLocalGet, pcLocal, opBrTable, 3, 0, 1, 2, 3, opEnd,
	opEnd,
	opLocalGet, 1, 0x45, opIf, noResult, opConst, 3, opLocalSet, pcLocal, opBr, 3, opEnd, opEnd,
	opLocalGet, 1, opConst, 1, opSub, opLocalSet, 1, opConst, 1, opLocalSet, pcLocal, opBr, 1, opEnd,
	opConst, 0, opReturn,
	opEnd, opUnreachable, opEnd,
}

func TestJumpsBecomeALoop(t *testing.T) {
	want := moduleOf([]byte{
		0, opBlock, noResult, opBlock, noResult,
		opLocalGet, pcLocal, opIf, noResult, opLocalGet, pcLocal, opBrTable, 1, 0, 2, opEnd,
		opLoop, noResult,
		opLocalGet, 1, 0x45, opBrIf, 1,
		opLocalGet, 1, opConst, 1, opSub, opLocalSet, 1, opBr, 0,
		opEnd, opEnd,
		opConst, 0, opReturn,
		opEnd, opUnreachable, opEnd,
	})
	module := moduleOf(countdown)
	for pass := range 2 {
		var err error
		if module, err = Module(module); err != nil || !bytes.Equal(module, want) {
			t.Fatalf("pass %d: got %x and %v, want %x", pass, module, err, want)
		}
	}
}

func TestAComputedJumpIsLeftAlone(t *testing.T) {
	computed := moduleOf(bytes.Replace(countdown, []byte{opConst, 3}, []byte{opLocalGet, 1}, 1))
	if got, err := Module(computed); err != nil || !bytes.Equal(got, computed) {
		t.Fatalf("got %x and %v, want %x", got, err, computed)
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for cause, module := range map[string][]byte{
		"not a WebAssembly module": []byte("\x7fELF"),
		"cut short":                moduleOf(countdown)[:30],
		"unknown instruction 0x6":  moduleOf(slices.Insert(slices.Clone(countdown), 20, 0x06)),
	} {
		if _, err := Module(module); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
