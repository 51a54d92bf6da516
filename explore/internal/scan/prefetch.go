package scan

import (
	"context"
	"slices"
	"sync"

	"lakeglass/explore/internal/source"
)

// habits is which columns the latest pass has been decoding throughout. Other
// chunks of that pass will most likely need them too, however late in the filter they come.
type habits struct {
	mu      sync.Mutex
	pass    int64
	columns []int
}

func (h *habits) has(pass int64, column int) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, found := slices.BinarySearch(h.columns, column)
	return found && h.pass == pass
}

func (s *Scanner) noteHabits() {
	// A guess would download bytes that may not be needed, and other ones each time.
	if s.file.env.IsRemote(s.file.data.Object) {
		return
	}
	var planned int64
	for _, rows := range s.planned {
		planned += rows.End - rows.Start
	}
	var columns []int
	for _, slot := range s.active {
		if slot.decodedRows > planned/2 {
			columns = append(columns, slot.column)
		}
	}
	slices.Sort(columns)
	h := &s.file.env.habits
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pass, h.columns = s.file.pass, columns
}

// readLimit is about how many bytes a task may have read ahead.
func (s *Scanner) readLimit() int64 { return max(1<<20, min(16<<20, s.file.env.Budget.Limit()/48)) }

// prefetch asks in few requests for what the slots need first. Columns of one
// row group lie side by side, and a request costs as much as many bytes.
func (s *Scanner) prefetch(ctx context.Context, slots []*slot) error {
	rows := s.Span
	if all := (source.RowRange{End: s.file.chunkRows[s.chunk]}); s.file.reader.ReadAhead > 0 && s.planned[0] == all && rows.Start == 0 {
		rows, slots = all, slices.Clone(slots)
		for _, column := range s.columns {
			if !s.file.env.habits.has(s.file.pass, column) {
				continue
			}
			slot, err := s.startSlot(ctx, column)
			if err != nil {
				return err
			}
			if slot.binding.path != nil && slot.block == nil && !slices.Contains(slots, slot) && !s.isCached(slot) {
				slots = append(slots, slot)
			}
		}
	}
	if len(slots) == 1 && len(s.planned) == 1 && s.seeksKey(ctx, slots[0].column) {
		rows = s.planned[0]
	}
	var ranges []source.ByteRange
	for _, slot := range slots {
		ranges = append(ranges, s.file.footer.Extents(s.file.reader, s.chunk, slot.binding.path, rows)...)
	}
	limit := s.readLimit()
	s.file.reader.Seeking = s.file.reader.ReadAhead == 0 && s.planned[len(s.planned)-1].End-s.planned[0].Start <= BlockRows
	if s.file.reader.Seeking {
		// A seek reads nothing ahead, and what it leaves out here would take a round trip for each page.
		limit = max(limit, min(16<<20, s.file.env.Budget.Limit()/16))
	}
	s.file.reader.Prefetch(ctx, ranges, limit)
	return nil
}

// seeksKey reports whether the filter begins by asking for one of a column's very many integers.
// Even a scan that may stop early is then likely to go through all of that column.
func (s *Scanner) seeksKey(ctx context.Context, column int) bool {
	if len(s.residual) == 0 || s.file.env.IsRemote(s.file.data.Object) {
		return false
	}
	first := s.residual[0]
	if !first.test.IsOneInteger() || first.columns[0] != column {
		return false
	}
	stats, err := s.file.Stats(ctx, s.chunk, column)
	return err == nil && stats.HasBounds && uint64(stats.Max.Int-stats.Min.Int) > uint64(stats.Rows/16)
}

// foreseeable returns those of the planned rows whose pages are worth asking for together, if prefetch could not place them.
// Doing so also reads the gaps between pages, which only a local file gives for nothing.
func (s *Scanner) foreseeable(planned []source.RowRange) []source.RowRange {
	switch {
	case s.Span.Start == 0 && len(planned) == 1 || s.file.env.IsRemote(s.file.data.Object):
		return nil
	case s.file.reader.ReadAhead == 0:
		return []source.RowRange{s.Span}
	}
	return planned
}

func (s *Scanner) prefetchPages(ctx context.Context, slots []*slot, rows []source.RowRange) {
	var ranges []source.ByteRange
	for _, slot := range slots {
		if decoder, ok := slot.decoder.(source.ForeseeingDecoder); ok {
			ranges = decoder.Foresee(ranges, rows)
		}
	}
	// Past the limit, each column makes its own small requests.
	s.file.reader.Prefetch(ctx, ranges, 3*s.readLimit())
}
