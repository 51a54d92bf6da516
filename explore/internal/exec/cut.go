package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

const (
	mostSplitsInShare = 32
	// Small files can still hold many rows, and those are worth the workers.
	mostLocalRows = 1 << 22
	// FilePositions is how many positions each file has to itself, so that no
	// footer is needed to number the rows of the next.
	FilePositions = 1 << 40
	// Stands in for the rows of a file whose table states only its size.
	guessedRowBytes = 16
)

// cutter packs splits into shares of about equal work.
type cutter struct {
	relation *relation
	// firstWorker gets the first share, and the others follow in turn. With the coordinator, it keeps them all.
	firstWorker int
	shares      []*share
	lastRows    int64
}

func (c *cutter) add(s split) {
	r, last := c.relation, len(c.shares)-1
	if s.live == 0 && r.node.env.Shortcuts {
		return
	}
	if last < 0 || c.lastRows >= r.splitRows/4 || len(c.shares[last].splits) == mostSplitsInShare || s.work() > r.splitRows ||
		s.home() != c.shares[last].splits[0].home() {
		next := &share{key: shareKey{s.file.Object.ID(), s.chunk, s.rows.Start}}
		switch last++; {
		case c.firstWorker == coordinator:
		case s.home() != coordinator:
			next.worker = s.home()
		case s.sequential():
			next.worker = 1 + int(s.base/FilePositions)%r.node.workers
		default:
			next.worker = 1 + (c.firstWorker-1+last)%r.node.workers
		}
		c.shares, c.lastRows = append(c.shares, next), 0
	}
	c.shares[last].splits, c.lastRows = append(c.shares[last].splits, s), c.lastRows+s.work()
}

// home is the worker that decoded some of a text's columns during its survey, or else the coordinator.
func (s split) home() int {
	if s.file == nil || s.file.Layout == nil || s.chunk < 0 || s.chunk >= len(s.file.Layout.Homes) {
		return coordinator
	}
	return s.file.Layout.Homes[s.chunk]
}

// sequential reports whether reaching the split takes reading all before it. One worker then keeps the whole file.
func (s split) sequential() bool {
	return s.file != nil && s.file.Layout != nil && s.file.Layout.Sequential && len(s.file.ChunkRows) > 1
}

// work is about how many rows a task goes through for a split.
func (s split) work() int64 {
	switch {
	case s.file == nil:
	case s.file.Only != nil && s.file.Only.Len() != source.Unknown:
		return min(s.len(), s.file.Only.Count)
	case s.chunk == scan.WholeFile && s.file.Rows == source.Unknown:
		return max(s.file.Size, 0) / guessedRowBytes
	}
	return s.len()
}

func wholeFile(index int, file *source.DataFile) split {
	s := split{file: file, chunk: scan.WholeFile, base: int64(index) * FilePositions, live: file.LiveRows()}
	if s.rows.End = file.Rows; file.Rows == source.Unknown {
		s.rows.End = FilePositions
	}
	return s
}

// inChunks cuts a whole file into splits of at most the given rows. It does not look at deletion vectors.
func (s split) inChunks(chunkRows []int64, most int64) (splits []split) {
	for chunk, rows := range chunkRows {
		for start := int64(0); start < rows; start += most {
			s.chunk, s.rows = chunk, source.RowRange{Start: start, End: min(start+most, rows)}
			s.live = s.len()
			splits = append(splits, s)
		}
		s.base += rows
	}
	return splits
}

// describe is inChunks for a file whose footer and deletion vectors are yet to be read.
func (s split) describe(ctx context.Context, file *scan.File, most int64) ([]split, error) {
	chunkRows, err := file.ChunkRows(ctx)
	splits := s.inChunks(chunkRows, most)
	for i := 0; i < len(splits) && err == nil; i++ {
		splits[i].live, err = file.LiveRows(ctx, splits[i].chunk, splits[i].rows)
	}
	return splits, err
}

// cutTable cuts a table into shares and drops the splits that metadata rules
// out. The cuts do not depend on the filter, so each query finds the same
// rows on the same worker. A file whose footer is unread is one split.
func (r *relation) cutTable(ctx context.Context, files []*source.DataFile) (err error) {
	var rows, bytes int64
	small := true
	for i, file := range files {
		rows, bytes = rows+wholeFile(i, file).work(), bytes+file.Size
		small = small && file.Size != source.Unknown && file.Size <= source.SmallFile
	}
	least := r.node.sizes.SplitRows
	r.splitRows = min(max(rows/int64(2*r.node.workers)/least, 1), 8) * least
	c := &cutter{relation: r, firstWorker: 1}
	if small && bytes <= r.node.sizes.LocalBytes && rows <= mostLocalRows {
		c.firstWorker = coordinator
	}
	for i, file := range files {
		whole := wholeFile(i, file)
		whole.always = r.node.env.Shortcuts && len(r.base.filter) == 0
		if file.ChunkRows == nil || file.Selective() {
			c.add(whole)
			continue
		}
		most := r.splitRows
		if file.Layout != nil {
			most = FilePositions // a chunk of text is parsed whole
		}
		for _, s := range whole.inChunks(file.ChunkRows, most) {
			c.add(s)
		}
	}
	r.shares, err = r.prune(ctx, c.shares)
	return err
}

// refine reads the footers of the whole files with more than the given work, and
// cuts them by row group. Where they are many, whole files keep the workers busy, and it does nothing.
func (r *relation) refine(ctx context.Context, shares []*share, least int64) ([]*share, error) {
	coarse := func(s split) bool { return s.chunk == scan.WholeFile && s.work() > least }
	count := 0
	for _, share := range shares {
		for _, s := range share.splits {
			if coarse(s) {
				count++
			}
		}
	}
	if count == 0 || count > max(parallelSurveys, 4*r.node.workers) {
		return shares, nil
	}
	refined, pass := make([][]*share, len(shares)), r.node.lastID.Add(1)
	err := pace.Parallel(ctx, len(shares), parallelSurveys, func(ctx context.Context, i int) (err error) {
		if refined[i] = shares[i : i+1]; !slices.ContainsFunc(shares[i].splits, coarse) {
			return nil
		}
		c := &cutter{relation: r, firstWorker: shares[i].worker}
		for _, s := range shares[i].splits {
			parts := []split{s}
			if coarse(s) {
				if parts, err = r.describe(ctx, s, pass); err != nil {
					return err
				}
			}
			for _, part := range parts {
				c.add(part)
			}
		}
		refined[i], err = r.prune(ctx, c.shares)
		return err
	})
	return slices.Concat(refined...), err
}

func (r *relation) describe(ctx context.Context, s split, pass int64) ([]split, error) {
	file, err := r.node.env.OpenFile(s.file, r.base.columns, pass)
	file.Footprint = &r.meter.footprint
	defer func() { r.meter.addBytes(file.Close()) }()
	if err != nil {
		return nil, err
	}
	splits, err := s.describe(ctx, file, r.splitRows)
	if len(splits) > 0 {
		r.meter.addChunks(s.file, splits[len(splits)-1].chunk+1)
	}
	return splits, err
}
