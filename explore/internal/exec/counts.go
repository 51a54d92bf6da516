package exec

import (
	"context"
	"math"
	"sync"
)

// counts is how many rows of each share pass the filter, as far as that is known.
// With it, row n of a filtered result is a seek rather than a scan.
type counts struct {
	mu      sync.Mutex
	ready   bool
	byShare []int64 // -1 until known
	// The first leading shares are all known, and have leadingRows between them.
	leading     int
	leadingRows int64
}

func (c *counts) init(shares []*share) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ready, c.byShare = true, make([]int64, len(shares))
	for i, s := range shares {
		c.byShare[i] = s.knownCount()
	}
	c.advance()
}

func (c *counts) advance() {
	for ; c.leading < len(c.byShare) && c.byShare[c.leading] >= 0; c.leading++ {
		c.leadingRows += c.byShare[c.leading]
	}
}

func (c *counts) get(share int) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byShare[share]
}

func (c *counts) set(share int, count int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byShare[share] = count
	c.advance()
}

func (c *counts) known() (rows int64, all bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.leadingRows, c.ready && c.leading == len(c.byShare)
}

// locate returns the share that has a row, and the rows before it there. For a
// row past the known ones, that is the first share whose count is unknown.
func (c *counts) locate(row int64) (share int, skip int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; share < c.leading && row >= c.byShare[share]; share++ {
		row -= c.byShare[share]
	}
	return share, row
}

// countUpTo counts shares until the given number of leading rows is known, or there are no more.
func (c *Cursor) countUpTo(ctx context.Context, rows int64) error {
	enough := func() bool {
		known, all := c.counts.known()
		return all || known >= rows
	}
	if enough() {
		return nil
	}
	r, pass := c.relation, c.node.lastID.Add(1)
	count := func(ctx context.Context, node, i int) (bool, error) {
		if c.counts.get(i) < 0 {
			p, err := r.call(ctx, node, r.request(opCount, pass, r.shares[i]))
			if err != nil {
				return false, err
			}
			c.counts.set(i, p.count)
		}
		return !enough(), nil
	}
	if rows == math.MaxInt64 {
		return r.each(ctx, r.shares, count)
	}
	return r.eachInformed(ctx, r.shares, func() {}, count)
}
