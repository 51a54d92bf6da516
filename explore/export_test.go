package explore

import (
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/scratch"
)

// Knobs change how a session works and never what it answers.
type Knobs struct {
	// Wire sends every request and reply through the encoding that browser workers use.
	Wire bool
	// Tiny shrinks splits, partial groups, sort windows and replies, so that small tables take the paths of large ones.
	Tiny bool
	// Small is Tiny for tables of many thousands of rows, and overrides it.
	Small bool
	// Spill sends all that a step stores to temporary files.
	Spill bool
	// Without turns optimisations off.
	Without exec.Optimisation
}

func NewTestSession(options Options, knobs Knobs, connectors ...Connector) *Session {
	sizes := exec.DefaultSizes()
	if knobs.Small {
		sizes = exec.Sizes{SplitRows: scan.BlockRows, PartialGroups: 1024, SortRows: 1024, PieceBytes: 512 << 10, HeldChanges: 1024, TableRows: 2000}
	} else if knobs.Tiny {
		sizes = exec.Sizes{SplitRows: scan.BlockRows / 32, PartialGroups: 16, SortRows: 128, PieceBytes: 4 << 10, HeldChanges: 24, TableRows: 40}
	}
	sizes.AlwaysSpill, sizes.Without = knobs.Spill, knobs.Without
	return newLocalSession(options, sizes, knobs.Wire, connectors)
}

// Peak is the most memory that the session's queries and results have held at once.
func (s *Session) Peak() int64 { return s.env.Budget.Peak() }

// SetScratch replaces the temporary storage.
func (s *Session) SetScratch(space scratch.Space) { s.env.Scratch = space }

// Reserved is the memory that the session's queries and results hold.
func (s *Session) Reserved() int64 { return s.env.Budget.Reserved() }

func (s *Session) RestoreView(view plan.View) { s.restoreView(view) }
