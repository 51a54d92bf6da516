// Package memory keeps an engine instance inside its budget. Work reserves
// before it allocates; the cache and idle buffers use what is left and give way first.
package memory

import (
	"fmt"
	"slices"
	"sync"
)

// Budget is the memory of one instance. It is safe for concurrent use.
type Budget struct {
	mu       sync.Mutex
	limit    int64
	reserved int64
	peak     int64
	pool     pool
	cache    cache
	// unspilled has the accounts that hold what should have gone to temporary storage.
	unspilled []*Account
}

// NewBudget returns a budget of limit bytes, of which the cache may use cacheLimit.
func NewBudget(limit, cacheLimit int64) *Budget {
	b := &Budget{limit: limit}
	b.cache.init(cacheLimit)
	b.pool.limit = min(limit/12, 64<<20)
	return b
}

func (b *Budget) Limit() int64 { return b.limit }

// Reserved is what open accounts hold.
func (b *Budget) Reserved() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.reserved
}

// Peak is the most that has been reserved at once.
func (b *Budget) Peak() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.peak
}

// Idle is what the cache and the idle buffers hold.
func (b *Budget) Idle() (cached, pooled int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cache.size, b.pool.size
}

// ExceededError says that a piece of work does not fit.
type ExceededError struct {
	Wanted, Free, Limit int64
	// CannotSpill is set if the budget holds rows for want of temporary storage.
	CannotSpill error
}

func (e *ExceededError) Error() string {
	text := fmt.Sprintf("over the memory budget: needs %s more, with %s of %s free", Size(e.Wanted), Size(e.Free), Size(e.Limit))
	if e.CannotSpill != nil {
		text += ", and cannot spill: " + e.CannotSpill.Error()
	}
	return text
}

// Size spells a number of bytes for a message.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
}

func (b *Budget) spare() int64 { return b.limit - b.reserved - b.pool.size - b.cache.size }

func (b *Budget) reserve(bytes int64) error {
	if free := b.limit - b.reserved; bytes > free || bytes < 0 {
		err := &ExceededError{Wanted: bytes, Free: free, Limit: b.limit}
		if len(b.unspilled) > 0 {
			err.CannotSpill = b.unspilled[0].cannotSpill
		}
		return err
	}
	b.reserved += bytes
	b.peak = max(b.peak, b.reserved)
	for b.spare() < 0 && b.cache.evictOldest() {
	}
	b.pool.shrink(b.pool.size + b.spare())
	return nil
}

// Account is what one task or result holds of a budget. It is safe for concurrent use.
type Account struct {
	budget      *Budget
	held        int64
	cannotSpill error
}

func (b *Budget) NewAccount() *Account { return &Account{budget: b} }

func (a *Account) Budget() *Budget { return a.budget }

// Reserve claims bytes before they are allocated.
func (a *Account) Reserve(bytes int64) error {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.reserve(bytes)
}

func (a *Account) reserve(bytes int64) error {
	err := a.budget.reserve(bytes)
	if err == nil {
		a.held += bytes
	}
	return err
}

func (a *Account) Release(bytes int64) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.release(bytes)
}

func (a *Account) release(bytes int64) {
	bytes = min(bytes, a.held)
	a.held -= bytes
	a.budget.reserved -= bytes
}

// Hold makes the account hold exactly bytes, for work that measures itself as it grows.
func (a *Account) Hold(bytes int64) error {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if bytes > a.held {
		return a.reserve(bytes - a.held)
	}
	a.release(a.held - bytes)
	return nil
}

// CannotSpill says why the account keeps in memory what belongs on disk. Until it is closed, any work that does not fit names that cause.
func (a *Account) CannotSpill(cause error) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.cannotSpill, a.budget.unspilled = cause, append(a.budget.unspilled, a)
}

// Close releases all that the account still holds. It may be used again.
func (a *Account) Close() {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.release(a.held); a.cannotSpill != nil {
		a.cannotSpill, b.unspilled = nil, slices.DeleteFunc(b.unspilled, func(other *Account) bool { return other == a })
	}
}
