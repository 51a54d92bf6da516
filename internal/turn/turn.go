// Package turn has a lock for which, unlike for a mutex, waiting can be cancelled.
package turn

import "context"

// Lock admits as many at once as its capacity.
type Lock chan struct{}

func New() Lock { return make(Lock, 1) }

func (l Lock) Take(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l Lock) Give() { <-l }
