package reloop

import "slices"

// emitter writes a function's units. A loop with entries starts by testing PC_B, which is 0 for its head.
type emitter struct {
	*function
	code []byte
	// level counts the open blocks. Leaving the first traps, and the one around it unwinds.
	level int
}

const (
	trapLevel   = 0
	unwindLevel = -1
)

func (f *function) emit() []byte {
	whole := &unit{segments: f.segments, head: f.segments[0]}
	nest(whole)
	f.markTargets()
	e := emitter{function: f, code: append(slices.Clone(f.prologue), opBlock, noResult), level: 1}
	e.body(whole)
	return append(append(e.code, opEnd), f.epilogue...)
}

func (f *function) markTargets() {
	for _, s := range f.segments {
		for i, p := range s.pieces {
			if p.exit != jump {
				continue
			}
			if u, repeats := route(s, p.target); !repeats {
				u.targeted = u.targeted || !s.fallsTo(u, i)
				// Only a goto enters a loop in its middle.
				p.target.entry = p.target.entry || p.target != u.head
			}
		}
	}
	for _, s := range f.segments {
		for u := s.unit; s.entry && u.parent != nil; u = u.parent {
			if u.place > 0 {
				u.targeted, u.parent.dispatches = true, true
			}
		}
	}
	// Growing the stack starts a function again, with a PC_B that is not 0.
	f.segments[0].unit.parent.dispatches = true
}

// fallsTo reports whether the jump of one of a segment's pieces needs no branch to reach a unit.
func (s *segment) fallsTo(u *unit, piece int) bool {
	return piece == len(s.pieces)-1 && s.pieces[piece].op == opBr && u.parent == s.unit.parent && u.place == s.unit.place+1
}

func (e *emitter) body(loop *unit) {
	for _, u := range slices.Backward(loop.body) {
		if u.targeted {
			u.blockLevel = e.open(opBlock)
		}
	}
	if loop.dispatches {
		e.dispatch(loop)
	}
	for _, u := range loop.body {
		if u.targeted {
			e.close()
		}
		if u.body == nil {
			e.segment(u.head)
			continue
		}
		u.loopLevel = e.open(opLoop)
		e.body(u)
		e.close()
	}
}

func (e *emitter) open(op byte) (level int) {
	e.code = append(e.code, op, noResult)
	e.level++
	return e.level - 1
}

func (e *emitter) close() {
	e.code = append(e.code, opEnd)
	e.level--
}

// dispatch sends PC_B to the unit that has its entry. Any other value traps, so a mistake here cannot give a wrong answer.
func (e *emitter) dispatch(loop *unit) {
	e.code = append(e.code, opLocalGet, pcLocal)
	toHead := e.open(opIf)
	levelOf := func(s *segment) int {
		u := s.within(loop)
		if u == nil || !s.entry {
			return trapLevel
		} else if u.place == 0 {
			return toHead
		}
		return u.blockLevel
	}
	first, end := 0, len(e.byPC)
	for levelOf(e.byPC[first]) == trapLevel {
		first++
	}
	for levelOf(e.byPC[end-1]) == trapLevel {
		end--
	}
	if e.code = append(e.code, opLocalGet, pcLocal); first > 0 {
		e.code = append(appendConst(e.code, first), opSub)
	}
	e.code = appendNumber(append(e.code, opBrTable), end-first)
	for _, s := range e.byPC[first:end] {
		e.code = appendNumber(e.code, e.depthOf(levelOf(s)))
	}
	e.code = appendNumber(e.code, e.depthOf(trapLevel))
	e.close()
}

func (e *emitter) depthOf(level int) int { return e.level - 1 - level }

func (e *emitter) segment(s *segment) {
	for i, p := range s.pieces {
		switch e.code = append(e.code, p.code...); p.exit {
		case unwind:
			e.branch(p, unwindLevel)
		case abandon:
			e.code = append(e.code, opReturn)
		case trap:
			e.branch(p, trapLevel)
		case jump:
			e.jump(s, i)
		}
	}
}

func (e *emitter) jump(s *segment, piece int) {
	p := s.pieces[piece]
	u, repeats := route(s, p.target)
	if p.target != u.head {
		e.code = append(appendConst(e.code, p.target.pc), opLocalSet, pcLocal)
	} else if u.dispatches {
		e.code = append(appendConst(e.code, 0), opLocalSet, pcLocal)
	}
	if repeats {
		e.branch(p, u.loopLevel)
	} else if !s.fallsTo(u, piece) {
		e.branch(p, u.blockLevel)
	}
}

func (e *emitter) branch(p piece, level int) {
	e.code = appendNumber(append(e.code, p.op), p.depth+e.depthOf(level))
}
