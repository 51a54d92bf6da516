package folder

import (
	"context"
	"errors"
	"fmt"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// job is work that goes on in the background. It runs once, unless a store fails it.
type job struct {
	work func() error
	done chan struct{} // nil until it has begun
	err  error
}

// begin returns the channel that closes when the job has ended.
func (t *table) begin(j *job) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if j.done != nil && !errors.Is(j.err, source.ErrUndelivered) {
		return j.done
	}
	done := make(chan struct{})
	j.done, j.err = done, nil
	go func() {
		defer close(done)
		err := pace.Guard(j.work)
		if errors.Is(err, context.Canceled) {
			err = fmt.Errorf("%s: the table was closed", t.name)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		j.err = err
	}()
	return done
}

// await returns nil only once the job has succeeded.
func (t *table) await(ctx context.Context, j *job) error {
	for {
		done := t.begin(j)
		select {
		case <-done:
		case <-ctx.Done():
			return ctx.Err()
		}
		t.mu.Lock()
		err, begunAgain := j.err, j.done != done
		t.mu.Unlock()
		if !begunAgain {
			return err
		}
	}
}
