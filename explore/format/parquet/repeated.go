package parquet

import (
	"context"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/source"
)

func (c *column) readRepeated(ctx context.Context, rows source.RowRange, pick []int32) error {
	if pick == nil {
		return c.readRun(ctx, rows.Start, rows.End-rows.Start)
	}
	for len(pick) > 0 {
		run := leadingRun(pick)
		if err := c.readRun(ctx, rows.Start+int64(pick[0]), int64(run)); err != nil {
			return err
		}
		pick = pick[run:]
	}
	return nil
}

func (c *column) readRun(ctx context.Context, first, rows int64) error {
	if err := c.jump(ctx, first); err != nil {
		return err
	}
	if first > c.row {
		if err := c.passRows(ctx, first-c.row, false); err != nil {
			return err
		}
	}
	return c.passRows(ctx, rows, true)
}

// passRows moves to the start of a later row, and adds what it passes to the batch if keep is set.
func (c *column) passRows(ctx context.Context, rows int64, keep bool) error {
	for {
		if c.left == 0 {
			// A row may go on in the next page, unless that is known not to.
			if rows == 0 && (!c.morePages() || c.nextStartsRow()) {
				return nil
			}
			if err := c.loadRepeated(ctx); err != nil {
				return err
			}
		}
		at := c.page.values - c.left
		n, started := kernel.SpanRows(c.pageReps[at:], int(min(rows, int64(c.left))))
		reps, defs := c.pageReps[at:at+n], c.pageDefs[at:at+n]
		rows, c.row, c.left = rows-int64(started), c.row+int64(started), c.left-n
		present := kernel.CountLevels(defs, c.leaf.maxDef)
		if keep {
			if err := c.addLevels(&c.buffers, reps, defs); err != nil {
				return err
			}
			if err := c.readValues(ctx, present, nil, false); err != nil {
				return err
			}
		} else {
			c.unskipped += present
		}
		if c.left > 0 {
			return nil
		}
	}
}

const uncountedLevels = 1 << 22

// loadRepeated decodes all the levels of the next page.
func (c *column) loadRepeated(ctx context.Context) error {
	if err := c.nextHeader(ctx); err != nil {
		return err
	}
	if int64(c.page.values) > c.chunk.values {
		return damaged("a page has more values than its whole column")
	}
	if err := filelimit.CheckCount("a page of lists", int64(c.page.values), "values", filelimit.Values); err != nil {
		return err
	}
	if err := c.load(ctx); err != nil {
		return err
	}
	// The runs of a large page are counted before there is room made for their levels.
	if runs := c.reps; c.left > uncountedLevels {
		if err := runs.skip(c.left); err != nil {
			return err
		}
	}
	reps, err := c.readLevels(&c.reps, &c.pageReps, c.left, c.leaf.maxRep)
	if err != nil {
		return err
	}
	if reps[0] == 0 {
		c.notePage()
	} else if c.row == 0 || c.directory.indexed {
		return damaged("the page at offset %d starts in the middle of a row", c.page.offset)
	}
	if err := c.checkRows(len(reps) - kernel.CountLevels(reps, 1)); err != nil {
		return err
	}
	_, err = c.readLevels(&c.defs, &c.pageDefs, c.left, c.leaf.maxDef)
	return err
}
