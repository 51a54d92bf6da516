package parquet

import (
	"context"
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// column reads the rows of one leaf into a batch.
type column struct {
	cursor
	batch

	// A page's values are opened only once some are wanted.
	valuesOpen bool
	unskipped  int
	values     valueReader
	codes      hybrid

	// The levels that are left in the page, for repeated columns, whose rows have no fixed length.
	pageReps, pageDefs []byte

	levels               []byte
	rebased, ranks, span []int32
}

// Picking one code costs about as much as unpacking this many.
const sparseRatio = 8

func (c *column) read(ctx context.Context, rows source.RowRange, pick []int32) error {
	c.reset(c.leaf)
	if c.leaf.maxRep > 0 {
		return c.readRepeated(ctx, rows, pick)
	}
	c.prefix.want(rows, pick, c.reader.ReadAhead == 0)
	for row := rows.Start; row < rows.End && (pick == nil || len(pick) > 0); {
		if pick != nil {
			row = rows.Start + int64(pick[0])
		}
		if err := c.seek(ctx, row); err != nil {
			return err
		}
		n := int(min(int64(c.left), rows.End-row))
		last := row+int64(n) == rows.End
		var part []int32
		if pick != nil {
			count, _ := slices.BinarySearch(pick, pick[0]+int32(n))
			n, last = int(pick[count-1]-pick[0])+1, count == len(pick)
			if count < n {
				var err error
				if part, err = c.rebase(pick[:count]); err != nil {
					return err
				}
			}
			pick = pick[count:]
		}
		if err := c.readEntries(ctx, n, part, last); err != nil {
			return err
		}
		row += int64(n)
	}
	return nil
}

// rebase counts rows from the first of them.
func (c *column) rebase(pick []int32) ([]int32, error) {
	if pick[0] == 0 {
		return pick, nil
	}
	rebased, err := c.buffers.resizeInts(&c.rebased, len(pick))
	for i := range rebased {
		rebased[i] = pick[i] - pick[0]
	}
	return rebased, err
}

// seek moves to a row of a column that is not repeated. Pages on the way are not decompressed.
func (c *column) seek(ctx context.Context, row int64) error {
	if row >= c.row+int64(c.left) {
		c.row, c.left = c.row+int64(c.left), 0
		if err := c.jump(ctx, row); err != nil {
			return err
		}
		for {
			if err := c.nextHeader(ctx); err != nil {
				return err
			}
			if err := c.checkRows(c.page.values); err != nil {
				return err
			}
			c.notePage()
			if row < c.row+int64(c.page.values) {
				break
			}
			c.row += int64(c.page.values)
		}
		if err := c.load(ctx); err != nil {
			return err
		}
	} else if pageEnd := c.row + int64(c.left); c.prefix.end < min(c.prefix.needed, pageEnd) {
		c.row, c.prefix.outrun, c.prefix.final = pageEnd-int64(c.page.values), true, false
		if err := c.load(ctx); err != nil {
			return err
		}
	}
	for c.row < row {
		const stride = 1 << 16
		_, present, err := c.nextDefs(int(min(row-c.row, stride)))
		if err != nil {
			return err
		}
		c.unskipped += present
	}
	return nil
}

func (c *column) load(ctx context.Context) error {
	c.valuesOpen, c.unskipped = false, 0
	return c.loadPage(ctx)
}

// nextDefs passes n rows and counts their values. It returns their levels unless all have one.
func (c *column) nextDefs(n int) (defs []byte, present int, err error) {
	c.row, c.left = c.row+int64(n), c.left-n
	maxDef := c.leaf.maxDef
	if maxDef == 0 {
		return nil, n, nil
	}
	if all, err := c.defs.skipIfAll(int32(maxDef), n); all || err != nil {
		return nil, n, err
	}
	if defs, err = c.readLevels(&c.defs, &c.levels, n, maxDef); err != nil {
		return nil, 0, err
	}
	if present = kernel.CountLevels(defs, maxDef); present == n {
		return nil, n, nil
	}
	return defs, present, nil
}

func (c *column) readLevels(from *hybrid, buffer *[]byte, n int, highest uint8) ([]byte, error) {
	levels, err := c.buffers.resize(buffer, n)
	if err != nil {
		return nil, err
	}
	if err := from.readBytes(levels); err != nil {
		return nil, err
	}
	if canExceed := highest&(highest+1) != 0; canExceed && kernel.CountLevels(levels, highest+1) > 0 {
		return nil, damaged("a page has levels deeper than the schema")
	}
	return levels, nil
}

// readEntries passes n rows of the page and adds them, or those in pick, to
// the batch. Last says that the batch ends with them.
func (c *column) readEntries(ctx context.Context, n int, pick []int32, last bool) error {
	defs, present, err := c.nextDefs(n)
	if err != nil {
		return err
	}
	if pick != nil {
		n = len(pick)
		if defs != nil {
			if defs, pick, err = c.pickDefs(defs, pick); err != nil {
				return err
			}
		}
	}
	whole := last && c.entries == 0 && defs == nil
	if err := c.addDefs(&c.buffers, defs, n, c.leaf.maxDef); err != nil {
		return err
	}
	return c.readValues(ctx, present, pick, whole)
}

// pickDefs keeps the picked levels, in place, and turns positions among rows into positions among values.
func (c *column) pickDefs(defs []byte, pick []int32) (picked []byte, ranks []int32, err error) {
	if ranks, err = c.buffers.resizeInts(&c.ranks, len(pick)); err != nil {
		return nil, nil, err
	}
	maxDef, found := c.leaf.maxDef, 0
	var rank, passed int32
	for i, row := range pick {
		if passed < row {
			rank += int32(kernel.CountLevels(defs[passed:row], maxDef))
		}
		defs[i], passed = defs[row], row+1
		if defs[i] == maxDef {
			ranks[found] = rank
			found, rank = found+1, rank+1
		}
	}
	return defs[:len(pick)], ranks[:found], nil
}

// readValues passes n values and adds them, or those in pick, to the batch.
// If they are the whole batch, it may point into the page.
func (c *column) readValues(ctx context.Context, n int, pick []int32, whole bool) (err error) {
	if n == 0 || pick != nil && len(pick) == 0 {
		c.unskipped += n
		return nil
	}
	if err := c.reachValues(ctx); err != nil {
		return err
	}
	if c.page.encoding.coded() {
		return c.readCodes(n, pick)
	}
	if whole && pick == nil && c.leaf.convert == nil && c.values.isFlat() {
		c.inPage, err = c.values.cutFlat(n)
		return err
	}
	if err := c.decodeCodes(&c.buffers, c.dictionary); err != nil {
		return err
	}
	return c.values.read(&c.flat, n, pick)
}

// reachValues opens the page's values and catches up with its levels.
func (c *column) reachValues(ctx context.Context) error {
	if !c.valuesOpen {
		if err := c.openValues(ctx); err != nil {
			return err
		}
		c.valuesOpen = true
	}
	n := c.unskipped
	c.unskipped = 0
	switch {
	case n == 0:
		return nil
	case c.page.encoding.coded():
		return c.codes.skip(n)
	}
	return c.values.skip(n)
}

func (c *column) openValues(ctx context.Context) error {
	data, err := c.pageValues()
	if err != nil {
		return err
	}
	if !c.page.encoding.coded() {
		c.values.leaf, c.values.buffers = c.leaf, &c.buffers
		return c.values.open(c.page.encoding, data, c.page.values)
	}
	if len(data) == 0 || data[0] > 32 {
		return damaged("a page's dictionary codes have no valid width")
	}
	c.codes.reset(data[1:], int(data[0]))
	return c.needDictionary(ctx)
}

func (c *column) readCodes(n int, pick []int32) error {
	count := n
	if pick != nil {
		count = len(pick)
	}
	codes, err := c.buffers.extendInts(&c.coded.Codes, count)
	if err != nil {
		return err
	}
	switch {
	case pick == nil:
		err = c.codes.read(codes)
	case count*sparseRatio < n:
		err = c.codes.pick(codes, pick)
		c.unskipped = n - int(pick[count-1]) - 1
	default:
		if _, err = c.buffers.resizeInts(&c.span, n); err == nil {
			err = c.codes.read(c.span)
			kernel.PickFixed(vector.BytesOf(codes), vector.BytesOf(c.span), pick, 4)
		}
	}
	if err != nil {
		return err
	}
	if largest, size := kernel.LargestCode(codes), c.dictionary.entries.Len; int64(largest) >= int64(size) {
		return damaged("a page refers to entry %d of a dictionary of %d", largest, size)
	}
	return nil
}
