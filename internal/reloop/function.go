package reloop

import "slices"

// A function, as Go's assembler (cmd/internal/obj/wasm) writes it, is
//
//	prologue  block?  loop  block…  local.get PC_B  br_table  end  S0  end  S1 … end  Sn  end  unreachable  epilogue
//
// The first block is left to unwind the stack for another goroutine. A jump sets PC_B and repeats the loop.
type function struct {
	// prologue ends with the block that unwinds, if there is one, and epilogue starts with unreachable.
	prologue, epilogue []byte
	segments           []*segment
	// byPC has the segment that each value of PC_B leads to.
	byPC []*segment
}

// A segment is code that is entered only at its start.
type segment struct {
	index int
	// pc is one of those that lead here.
	pc     int
	pieces []piece
	// entry says that it can be reached other than through the headers of its loops, and so by PC_B.
	entry bool
	unit  *unit
}

// A piece is code, and then a branch out of its segment unless the exit is none.
type piece struct {
	code   []byte
	exit   exit
	target *segment
	// op is br or br_if, and depth counts the segment's own blocks around it.
	op    byte
	depth int
}

type exit uint8

const (
	none exit = iota
	jump
	unwind
	// abandon returns the result of a call that has unwound the stack.
	abandon
	trap
)

// parseFunction returns nil for a function of any other shape, which is also every one without a jump.
func parseFunction(body []byte) (*function, error) {
	in := reader{data: body}
	for left := in.number(); left > 0 && in.err == nil; left-- {
		in.number()
		in.byte()
	}
	code := make([]instruction, 0, len(body)/2)
	for in.at < len(body) {
		code = append(code, in.instruction())
	}
	if in.err != nil {
		return nil, in.err
	}
	f := &function{}
	first := f.parseTable(body, code)
	if first < 0 {
		return nil, nil
	}
	for _, s := range f.segments {
		if first = f.parseSegment(s, body, code, first); first < 0 {
			return nil, nil
		}
	}
	if first == len(code) || code[first].op != opUnreachable {
		return nil, nil
	}
	f.epilogue = body[code[first].start:]
	return f, nil
}

// parseTable returns the first instruction of the first segment, or -1.
func (f *function) parseTable(body []byte, code []instruction) int {
	loop := slices.IndexFunc(code, func(i instruction) bool { return i.op >= opLoop && i.op <= opReturn })
	if loop < 0 || !code[loop].is(opLoop, noResult) {
		return -1
	}
	count := slices.IndexFunc(code[loop+1:], func(i instruction) bool { return !i.is(opBlock, noResult) })
	rest := code[loop+1+count:]
	if count <= 0 || len(rest) < 3 || !rest[0].is(opLocalGet, pcLocal) || rest[1].op != opBrTable || rest[2].op != opEnd {
		return -1
	}
	f.prologue = body[:code[loop].start]
	for i := range count {
		f.segments = append(f.segments, &segment{index: i, entry: i == 0})
	}
	for pc, depth := range (&reader{data: body, at: rest[1].start + 1}).table() {
		if depth >= count || pc == 0 && depth > 0 {
			return -1
		}
		f.byPC, f.segments[depth].pc = append(f.byPC, f.segments[depth]), pc
	}
	return loop + count + 4
}

// parseSegment returns the instruction after the segment's end, or -1.
func (f *function) parseSegment(s *segment, body []byte, code []instruction, first int) int {
	// From the segment's own level, a branch this deep repeats the loop, and the next deeper one unwinds.
	toLoop := len(f.segments) - 1 - s.index
	from, depth, fallsThrough := first, 0, true
	cut := func(upTo, next int, p piece) {
		p.code, from = body[code[from].start:code[upTo].start], next
		s.pieces = append(s.pieces, p)
	}
	for at := first; at < len(code)-1; at++ {
		i := code[at]
		if depth == 0 && (i.op == opBr || i.op == opReturn || i.op == opUnreachable) {
			fallsThrough = false
		}
		switch {
		case i.op >= opBlock && i.op <= opIf:
			depth++
		case i.op == opEnd && depth > 0:
			depth--
		case i.op == opEnd && fallsThrough && toLoop > 0:
			cut(at, at, piece{exit: jump, op: opBr, target: f.segments[s.index+1]})
			return at + 1
		case i.op == opEnd && fallsThrough:
			cut(at, at, piece{exit: trap, op: opBr})
			return at + 1
		case i.op == opEnd:
			if from < at {
				cut(at, at, piece{})
			}
			return at + 1
		case i.op == opBrTable:
			return -1
		case i.op != opBr && i.op != opBrIf || i.operand < depth:
		case i.is(opBrIf, depth+toLoop+1) && depth > 0 && at-2 >= from && code[at-2].is(opGlobalGet, 0) && code[at-1].is(opLocalSet, spLocal):
			// A call in an inner block is sigpanic, which never resumes, or morestack, which starts the function again.
			// Both always unwind. Saying so spares the code around them from keeping its values in memory.
			cut(at-2, at+1, piece{exit: abandon})
		case i.is(opBrIf, depth+toLoop+1):
			cut(at, at+1, piece{exit: unwind, op: opBrIf, depth: depth})
			// A goroutine resumes after a call, and before one if it is deferreturn.
			if depth == 0 {
				s.entry, f.segments[min(s.index+1, len(f.segments)-1)].entry = true, true
			}
		case i.is(opBr, depth+toLoop) && at-2 >= from && code[at-2].op == opConst && code[at-1].is(opLocalSet, pcLocal):
			target := f.byPC[min(code[at-2].operand, len(f.byPC)-1)]
			if target.index == 0 {
				return -1
			} else if at-3 >= from && code[at-3].is(opIf, noResult) && code[at+1].op == opEnd {
				depth--
				cut(at-3, at+2, piece{exit: jump, op: opBrIf, target: target, depth: depth})
				at++
			} else {
				cut(at-2, at+1, piece{exit: jump, op: opBr, target: target, depth: depth})
			}
		default:
			return -1
		}
	}
	return -1
}

// successors yields the segments that this one jumps or falls to.
func (s *segment) successors(yield func(*segment) bool) {
	for _, p := range s.pieces {
		if p.exit == jump && !yield(p.target) {
			return
		}
	}
}
