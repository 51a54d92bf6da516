package memory

import (
	"math"
	"sync/atomic"
)

var keptPasses atomic.Int64

// Kept returns a pass of its own, for what has been decompressed from a file that cannot be read in parts.
// That is no shortcut, and may push out anything else.
func (b *Budget) Kept() Cache { return b.Cache(math.MinInt64 + keptPasses.Add(1)) }
