package vortex

import (
	"fmt"

	"lakeglass/explore/internal/source"
)

const (
	// deepest bounds layouts and encodings, of which each level of a type may take several.
	deepest = 4 * source.MaxNesting
	// A walk may visit this many times the bytes of its metadata, where a part counts as partCost beside its own lists.
	roomPerByte, partCost = 16, 64
)

// allowance bounds a walk over nested metadata, whose parts may point at one another or share their bytes.
type allowance struct{ room, depth, fields int }

func allowanceFor(data []byte) *allowance { return &allowance{room: roomPerByte*len(data) + partCost} }

func (a *allowance) spend(bytes int) {
	a.room -= bytes
	need(a.room >= 0, "its metadata has more parts than bytes for them")
}

// enter starts on a part that has some bytes of its own. The caller defers leave.
func (a *allowance) enter(bytes int) {
	if a.spend(partCost + bytes); a.depth == deepest {
		sound(fmt.Errorf("its layouts or encodings are nested deeper than the limit of %d levels", deepest))
	}
	a.depth++
}

func (a *allowance) leave() { a.depth-- }

// field counts a column or a part of a nested one.
func (a *allowance) field(depth int) {
	if a.fields++; a.fields > source.MaxColumns {
		sound(source.ErrTooManyColumns)
	}
	if depth > source.MaxNesting {
		sound(source.ErrNestedTooDeep)
	}
}
