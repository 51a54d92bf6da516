package pace

import (
	"context"
	"sync"
	"sync/atomic"
)

// Parallel calls work for 0 to n-1 on up to limit goroutines, starting them in
// order. The first error or panic cancels the rest and is returned once all have stopped.
func Parallel(ctx context.Context, n, limit int, work func(ctx context.Context, i int) error) error {
	if n == 1 {
		return Guard(func() error { return work(ctx, 0) })
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(n, limit) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && Check(ctx) == nil; i = int(next.Add(1)) - 1 {
				if err := Guard(func() error { return work(ctx, i) }); err != nil {
					cancel(err)
				}
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
