package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// checks is the files that are being checked for changes while a cursor is prepared.
// Each is checked once, beside the tasks that read it, and no row is given before all have passed.
type checks struct {
	mu       sync.Mutex
	begun    map[source.Object]bool
	outcomes []chan error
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
	outcome := make(chan error, 1)
	c.outcomes = append(c.outcomes, outcome)
	// The context may be that of an inner query, which ends sooner.
	go func() { outcome <- pace.Guard(func() error { return r.verify(context.WithoutCancel(ctx), files) }) }()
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
