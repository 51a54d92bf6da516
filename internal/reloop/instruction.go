package reloop

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opReturn      = 0x0f
	opLocalGet    = 0x20
	opLocalSet    = 0x21
	opGlobalGet   = 0x23
	opConst       = 0x41
	opSub         = 0x6b

	noResult = 0x40
	// pcLocal is the parameter that Go calls PC_B: where in the function to go on.
	pcLocal = 0
	// spLocal is a copy of the stack pointer, which is read again after each call.
	spLocal = 1
)

type instruction struct {
	op byte
	// operand is the first, if that is a number.
	operand int
	// start is its place in the function's body.
	start int
}

func (i instruction) is(op byte, operand int) bool { return i.op == op && i.operand == operand }

// reader keeps its first error, and is then at its end.
type reader struct {
	data []byte
	at   int
	err  error
}

func (r *reader) fail(err error) {
	if r.at = len(r.data); r.err == nil {
		r.err = err
	}
}

var errCutShort = errors.New("it is cut short")

func (r *reader) take(length int) []byte {
	if length < 0 || length > len(r.data)-r.at {
		r.fail(errCutShort)
		return nil
	}
	r.at += length
	return r.data[r.at-length : r.at]
}

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (r *reader) number() int {
	n, length := binary.Uvarint(r.data[r.at:])
	if length <= 0 {
		r.fail(errCutShort)
		return 0
	}
	r.at += length
	return int(n)
}

func (r *reader) sized() []byte { return r.take(r.number()) }

// table reads the depths of a br_table, with its default last.
func (r *reader) table() (depths []int) {
	for left := r.number(); left >= 0 && r.err == nil; left-- {
		depths = append(depths, r.number())
	}
	return depths
}

func (r *reader) instruction() instruction {
	i := instruction{start: r.at}
	switch i.op = r.byte(); {
	case i.op == opBrTable:
		r.table()
	case i.op == 0x11, i.op >= 0x28 && i.op <= 0x3e: // call_indirect, loads and stores
		r.number()
		r.number()
	case i.op >= opBlock && i.op <= opIf, i.op == opBr, i.op == opBrIf, i.op == 0x10, i.op >= opLocalGet && i.op <= 0x24, i.op >= 0x3f && i.op <= opConst:
		i.operand = r.number()
	case i.op == 0x42: // A negative i64.const can be too long for number.
		for r.byte() >= 0x80 {
		}
	case i.op == 0x43:
		r.take(4)
	case i.op == 0x44:
		r.take(8)
	case i.op == 0xfc:
		r.skipBulk()
	case i.op == 0xfd:
		r.skipVector()
	case i.op <= 0x01, i.op == 0x05, i.op == opEnd, i.op == opReturn, i.op == 0x1a, i.op == 0x1b, i.op >= 0x45 && i.op <= 0xc4:
	default:
		r.fail(fmt.Errorf("unknown instruction %#x", i.op))
	}
	return i
}

func (r *reader) skipBulk() {
	const lastConversion, memoryCopy, memoryFill = 7, 10, 11
	switch op := r.number(); {
	case op == memoryCopy:
		r.take(2)
	case op == memoryFill:
		r.take(1)
	case op > lastConversion:
		r.fail(fmt.Errorf("unknown instruction 0xfc %d", op))
	}
}

func (r *reader) skipVector() {
	op := r.number()
	if accessesMemory := op <= 11 || op >= 84 && op <= 93; accessesMemory {
		r.number()
		r.number()
	}
	if namesLane := op >= 21 && op <= 34 || op >= 84 && op <= 91; namesLane {
		r.take(1)
	}
	if constOrShuffle := op == 12 || op == 13; constOrShuffle {
		r.take(16)
	}
}

// appendConst appends an i32.const that is not negative.
func appendConst(dst []byte, n int) []byte {
	for dst = append(dst, opConst); n >= 0x40; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n))
}
