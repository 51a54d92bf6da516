package scan

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// BlockRows is the most rows that a scan handles at a time.
const BlockRows = source.BlockRows

// Request is what to read of one chunk.
type Request struct {
	Chunk int
	Rows  []source.RowRange
	// Hint is a condition that only prunes: rows that fail it may still be returned.
	Hint *expr.Expr
	// Whole says that the caller will go through all the rows, so that reading ahead pays.
	Whole bool
}

// Scanner walks chunks a block at a time. Next evaluates the filter, and only
// Take decodes the other columns, for the rows that the caller still wants.
type Scanner struct {
	conditions []*Condition
	outputs    []int
	slots      []*slot // by column; made on first use
	active     []*slot
	whole      vector.Batch
	taken      vector.Batch

	file   *File
	stored *vector.Batch
	chunk  int
	// chunkStart is the place in the file of the chunk's first row.
	chunkStart int64
	live       []int32 // the block's rows that are not deleted, if the file has a selection
	columns    []int   // all that the chunk may need
	planned    []source.RowRange
	remaining  []source.RowRange
	residual   []*Condition
	blockRows  int64
	encoded    encodedTests

	// Span is the current block. Passed lists its rows that meet the filter,
	// counted from Span.Start; nil means all.
	Span   source.RowRange
	Passed []int32
	// Decoded reports whether the current chunk's data has been needed.
	Decoded bool
	// Seen counts the rows of the blocks so far.
	Seen int64
}

// NewScanner prepares to read a source of width columns. Outputs are all the columns that Take may be asked for.
func NewScanner(width int, filter []*expr.Expr, outputs []int) *Scanner {
	s := &Scanner{conditions: NewConditions(filter...), outputs: outputs, slots: make([]*slot, width)}
	s.whole.Columns, s.taken.Columns = make([]*vector.Vector, width), make([]*vector.Vector, width)
	return s
}

// StartStored begins on rows that are already in memory.
func (s *Scanner) StartStored(batch *vector.Batch, rows []source.RowRange) {
	s.Stop()
	s.stored, s.residual, s.remaining, s.blockRows = batch, s.conditions, slices.Clone(rows), BlockRows
}

// Start begins on a chunk of a file, pruning all that it can.
func (s *Scanner) Start(ctx context.Context, file *File, request Request) error {
	s.Stop()
	s.file, s.chunk, s.residual = file, request.Chunk, s.conditions
	if err := file.loadSelection(ctx); err != nil {
		return err
	}
	s.chunkStart = file.chunkStart(s.chunk)
	if file.selection != nil {
		request.Rows = file.selection.narrow(s.chunkStart, request.Rows)
	}
	rows := request.Rows
	if file.env.Shortcuts && len(rows) > 0 {
		var err error
		if rows, err = s.prune(ctx, request); err != nil {
			return err
		}
	}
	if len(rows) == 0 {
		return nil
	}
	s.planned, s.remaining = rows, slices.Clone(rows)
	return s.size(ctx, request.Whole)
}

func (s *Scanner) prune(ctx context.Context, request Request) ([]source.RowRange, error) {
	var hint []*Condition
	if request.Hint != nil {
		open, never, err := s.file.Residual(ctx, s.chunk, NewConditions(request.Hint))
		if never || err != nil {
			return nil, err
		}
		hint = open
	}
	open, never, err := s.file.Residual(ctx, s.chunk, s.conditions)
	if never || err != nil {
		return nil, err
	}
	rows, err := s.file.narrow(ctx, s.chunk, append(hint, open...), request.Rows)
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	s.residual, never, err = sift(open, func(c *Condition) (expr.Verdict, error) {
		if _, many := expr.KeySetOf(c.expr); many || s.beginsCached(ctx, c, rows[0].Start) {
			return expr.Maybe, nil
		}
		return s.file.probe(ctx, s.chunk, c)
	})
	if never || err != nil {
		return nil, err
	}
	return rows, nil
}

// size picks the block length and the read size so that wide rows and many columns stay in bounds.
func (s *Scanner) size(ctx context.Context, whole bool) error {
	const blockBytes = 8 << 20
	columns := slices.Clone(s.outputs)
	for _, c := range s.residual {
		columns = append(columns, c.columns...)
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	var bytes int64
	for _, column := range columns {
		b, err := s.file.bind(ctx, column)
		if err != nil {
			return err
		}
		if b.path != nil {
			bytes += s.file.footer.DecodedSize(s.chunk, b.path)
		}
	}
	rowBytes := bytes/max(s.file.chunkRows[s.chunk], 1) + 1
	for s.blockRows = BlockRows; s.blockRows > 1 && s.blockRows*rowBytes > blockBytes; {
		s.blockRows /= 2
	}
	s.columns, s.file.reader.ReadAhead = columns, 0
	if whole {
		s.file.reader.ReadAhead = int(max(32<<10, min(source.LargestRead, s.readLimit()/int64(max(len(columns), 1)))))
	}
	return nil
}

// Residual yields the places in the filter of the conditions that the current chunk's rows are tested against.
func (s *Scanner) Residual(yield func(int) bool) {
	for i, c := range s.conditions {
		if len(s.remaining) > 0 && slices.Contains(s.residual, c) && !yield(i) {
			return
		}
	}
}

// Next moves to the next block in which some row passes.
func (s *Scanner) Next(ctx context.Context) (bool, error) {
	for len(s.remaining) > 0 {
		if err := pace.Check(ctx); err != nil {
			return false, err
		}
		next := &s.remaining[0]
		s.Span = source.RowRange{Start: next.Start, End: min(next.End, (next.Start/s.blockRows+1)*s.blockRows)}
		if next.Start = s.Span.End; next.Start == next.End {
			s.remaining = s.remaining[1:]
		}
		s.Seen += s.Span.End - s.Span.Start
		for _, slot := range s.active {
			slot.block = nil
		}
		if err := s.filter(ctx); err != nil {
			return false, err
		}
		if s.Matches() > 0 {
			return true, nil
		}
	}
	return false, nil
}

func (s *Scanner) filter(ctx context.Context) error {
	s.Passed, s.whole.Len = nil, s.spanRows()
	if s.file != nil && s.file.selection != nil {
		s.live = s.file.selection.rows(slices.Grow(s.live[:0], s.spanRows()), s.chunkStart+s.Span.Start, s.spanRows())
		if len(s.live) < s.spanRows() {
			s.Passed = s.live
		}
		if len(s.live) == 0 {
			return nil
		}
	}
	s.encoded.settled = s.encoded.settled[:0]
	for i, c := range s.residual {
		if slices.Contains(s.encoded.settled, c) {
			continue
		}
		tested, err := s.testEncoded(ctx, c, s.residual[i+1:])
		if !tested && err == nil {
			err = s.testDecoded(ctx, c)
		}
		if err != nil || len(s.Passed) == 0 {
			return err
		}
	}
	if len(s.Passed) == s.spanRows() {
		s.Passed = nil
	}
	return nil
}

func (s *Scanner) testDecoded(ctx context.Context, c *Condition) (err error) {
	if err := s.load(ctx, c.columns, nil); err != nil {
		return err
	}
	for _, column := range c.columns {
		s.whole.Columns[column] = s.slots[column].block
	}
	s.Passed, err = c.selectRows(&s.whole, s.Passed)
	return err
}

func (s *Scanner) spanRows() int { return int(s.Span.End - s.Span.Start) }

// Matches is the number of rows of the block that pass.
func (s *Scanner) Matches() int {
	if s.Passed == nil {
		return s.spanRows()
	}
	return len(s.Passed)
}

// Take returns the given rows of the block (nil for all) with the given columns
// filled in. The batch is good until the next call. If last is set, no later
// Take on this block asks for these columns, so other rows need not be decoded.
func (s *Scanner) Take(ctx context.Context, columns []int, rows []int32, last bool) (*vector.Batch, error) {
	var pick []int32
	if last {
		pick = rows
	}
	if err := s.load(ctx, columns, pick); err != nil {
		return nil, err
	}
	s.taken.Len = len(rows)
	if rows == nil {
		s.taken.Len = s.spanRows()
	}
	for _, column := range columns {
		slot := s.slots[column]
		s.taken.Columns[column] = slot.block
		if rows != nil && !slot.picked {
			s.taken.Columns[column] = slot.block.Take(&slot.taken, rows)
		}
	}
	return &s.taken, nil
}

// Stop ends the current chunk and returns its buffers.
func (s *Scanner) Stop() {
	if s.Decoded {
		s.noteHabits()
	}
	for _, slot := range s.active {
		slot.stop()
	}
	if s.file != nil {
		s.file.reader.Drop()
		s.file.reader.Memory.Close()
	}
	s.active, s.remaining, s.file, s.stored, s.Decoded = s.active[:0], nil, nil, nil, false
}
