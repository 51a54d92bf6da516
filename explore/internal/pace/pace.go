// Package pace keeps long loops interruptible.
//
// A busy WebAssembly instance receives no messages and no finished reads, so
// it must return to its event loop now and then to learn of a cancellation.
package pace

import (
	"context"
	"sync/atomic"
	"time"
)

const slice = 10 * time.Millisecond

var (
	yield   atomic.Pointer[func()]
	epoch   = time.Now()
	resumed atomic.Int64
)

// SetYield installs the function that blocks until the event loop has had a turn.
func SetYield(f func()) { yield.Store(&f) }

// Check belongs in every loop that can run for more than a few milliseconds.
// It costs a clock reading, so call it once a batch or page, not once a row.
func Check(ctx context.Context) error {
	if f := yield.Load(); f != nil && time.Since(epoch)-time.Duration(resumed.Load()) > slice {
		(*f)()
		resumed.Store(int64(time.Since(epoch)))
	}
	return ctx.Err()
}
