package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// A table of at most this many files is checked for changes before each query.
// In a larger one, a changed file is noticed when it is read.
const verifiedFiles = 8

// checks is the files that are being checked for changes while a cursor is prepared.
// Each is checked once, beside the tasks that read it, and no row is given before all have passed.
type checks struct {
	mu       sync.Mutex
	begun    map[source.Object]bool
	outcomes []<-chan error
}

// beginChecks is verify without the wait.
func (r *relation) beginChecks(ctx context.Context, files []*source.DataFile) {
	if len(files) > verifiedFiles {
		return
	}
	c := &r.meter.checks
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.begun == nil {
		c.begun = map[source.Object]bool{}
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file *source.DataFile) bool { return c.begun[file.Object] })
	for _, file := range files {
		c.begun[file.Object] = true
	}
	// The context may be that of an inner query, which ends sooner.
	c.outcomes = append(c.outcomes, pace.Go(func() error { return r.verify(context.WithoutCancel(ctx), files) }))
}

func (r *relation) verify(ctx context.Context, files []*source.DataFile) error {
	// The files that a log names never change.
	if !r.node.env.Shortcuts || len(files) > 0 && files[0].ChunkRows == nil {
		return nil
	}
	r.meter.addBytes(source.Traffic{Read: int64(len(files))})
	return pace.Parallel(ctx, len(files), len(files), func(ctx context.Context, i int) error {
		return r.node.env.Verify(ctx, files[i])
	})
}

// finish waits for the checks, and lets the next preparation begin them anew.
func (c *checks) finish(ctx context.Context) (err error) {
	c.mu.Lock()
	outcomes := c.outcomes
	c.begun, c.outcomes = nil, nil
	c.mu.Unlock()
	for _, outcome := range outcomes {
		select {
		case failure := <-outcome:
			err = cmp.Or(err, failure)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}
