package outbound

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

const (
	// LongestBackoff is where waits stop doubling.
	LongestBackoff = 10 * time.Second
	// A server that asks for more patience than this gets an error instead.
	longestRetryAfter = 2 * time.Minute
)

// Retry makes attempts with waits that double. Each says whether its failure may pass, and how long the server
// asks to wait. If the last one's may, gaveUp says why it was the last.
func Retry(ctx context.Context, most int, backoff time.Duration, attempt func() (passing bool, wait time.Duration, err error)) (gaveUp string, err error) {
	for attempts := 1; ; attempts++ {
		passing, wait, err := attempt()
		switch {
		case err != nil && ctx.Err() != nil:
			return "", ctx.Err()
		case !passing:
			return "", err
		case wait > longestRetryAfter:
			return fmt.Sprintf("it asks to wait %s", wait.Round(time.Second)), err
		case attempts >= most:
			return fmt.Sprintf("gave up after %d attempts", attempts), err
		}
		if err := Sleep(ctx, max(wait, backoff/2+rand.N(backoff))); err != nil {
			return "", err
		}
		backoff = min(2*backoff, LongestBackoff)
	}
}

// Sleep fails if ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Watch returns a request's context, which ends when the server has been silent for too long.
// Reads of a body that has gone through watched are signs of life.
func Watch(parent context.Context, patience time.Duration) (ctx context.Context, watched func(io.ReadCloser) io.ReadCloser, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	watchdog := time.AfterFunc(patience, cancel)
	watched = func(body io.ReadCloser) io.ReadCloser { return watchedBody{body, func() { watchdog.Reset(patience) }} }
	return ctx, watched, func() {
		watchdog.Stop()
		cancel()
	}
}

type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b watchedBody) Read(into []byte) (int, error) {
	defer b.alive()
	return b.ReadCloser.Read(into)
}
