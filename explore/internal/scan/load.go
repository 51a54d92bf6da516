package scan

import (
	"context"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const (
	// A pick of at least one row in this many decodes the whole block, which can then be cached.
	densePick = 128
	// In a scan of all rows so thin a pick of numbers does too. It has to decompress every page anyway.
	thinPick = 1024
	// Columns whose first reads are in flight together.
	parallelColumns = 32
)

// slot is one column's state during a chunk.
type slot struct {
	column      int
	started     bool
	needed      bool
	binding     *binding
	key         memory.Key
	decoder     source.Decoder
	decodedRows int64
	// The dictionary of the last block that went into the cache, and its key there.
	dict    *vector.Vector
	dictKey memory.Key

	block  *vector.Vector // the current block, once loaded
	picked bool           // block has only the picked rows
	own    vector.Vector
	filled vector.Vector
	taken  vector.Vector

	recalled vector.Vector
}

func (s *slot) stop() {
	if s.decoder != nil {
		s.decoder.Close()
	}
	*s = slot{column: s.column, own: s.own, filled: s.filled, taken: s.taken, recalled: s.recalled}
}

func (s *Scanner) startSlot(ctx context.Context, column int) (_ *slot, err error) {
	if s.slots[column] == nil {
		s.slots[column] = &slot{column: column}
	}
	slot := s.slots[column]
	if slot.started {
		return slot, nil
	}
	slot.started = true
	s.active = append(s.active, slot)
	if s.file == nil {
		return slot, nil
	}
	if slot.binding, err = s.file.bind(ctx, column); err != nil {
		return nil, err
	}
	if constant := slot.binding.constant; constant != nil {
		slot.own = *vector.NewConstant(*constant, 0)
		return slot, nil
	}
	slot.key = s.file.blocksKey(slot.binding)
	return slot, nil
}

// load fills the slots of the columns for the current block.
func (s *Scanner) load(ctx context.Context, columns []int, wanted []int32) error {
	var unopened []*slot
	for _, column := range columns {
		slot, err := s.startSlot(ctx, column)
		switch {
		case err != nil:
			return err
		case slot.block != nil:
		case s.stored != nil:
			slot.own.Reset(s.stored.Columns[column].Type).AppendRange(s.stored.Columns[column], int(s.Span.Start), int(s.Span.End))
			slot.block = &slot.own
		case slot.binding.constant != nil:
			slot.own.Len = s.spanRows()
			slot.block = &slot.own
		case slot.binding.note != nil:
			slot.block = s.noteBlock(&slot.filled, slot.binding.note)
		case slot.binding.path == nil:
			slot.block = s.seriesBlock(&slot.filled, *slot.binding.series, nil, nil)
		default:
			if s.Decoded = true; !slot.needed {
				slot.needed, s.file.needs = true, append(s.file.needs, source.Need{Chunk: s.chunk, Path: slot.binding.path})
			}
			if cached, picked := s.recall(slot, wanted); cached != nil {
				err = s.set(slot, cached, picked)
			} else if slot.decoder == nil {
				unopened = append(unopened, slot)
			} else if slot.cheapDecoder() != nil {
				// A decoder whose blocks are not cached gets every pick, and chooses for itself.
				err = s.decode(ctx, slot, wanted)
			} else {
				err = s.decode(ctx, slot, s.pickFor(slot, wanted))
			}
			if err != nil {
				return s.file.fail(err)
			}
		}
	}
	if len(unopened) == 0 {
		return nil
	}
	return s.file.fail(s.openAll(ctx, unopened, wanted))
}

// pickFor returns the rows to decode when some are wanted, or nil for the whole block.
func (s *Scanner) pickFor(slot *slot, wanted []int32) []int32 {
	least := densePick
	if s.file.reader.ReadAhead > 0 && s.file.env.Shortcuts && s.file.columns[slot.column].Type.Storage().Width() > 0 {
		least = thinPick
	}
	if len(wanted)*least >= s.spanRows() {
		return nil
	}
	return wanted
}

// openAll overlaps the first reads of several columns, each a chain of small requests.
func (s *Scanner) openAll(ctx context.Context, slots []*slot, pick []int32) error {
	if err := s.prefetch(ctx, slots); err != nil {
		return err
	}
	rows := intersect(s.planned, []source.RowRange{{Start: s.Span.Start, End: s.file.chunkRows[s.chunk]}})
	open := func(ctx context.Context, i int) error {
		if slots[i].decoder != nil {
			return nil
		}
		decoder, err := s.file.footer.Decoder(ctx, s.file.reader, s.chunk, slots[i].binding.path, rows)
		if err == nil {
			slots[i].decoder = decoder
		}
		return err
	}
	if foreseen := s.foreseeable(rows); foreseen != nil {
		// The first goes alone, since the others' indexes mostly come with its own.
		if err := open(ctx, 0); err != nil {
			return err
		}
		if err := pace.Parallel(ctx, len(slots), parallelColumns, open); err != nil {
			return err
		}
		s.prefetchPages(ctx, slots, foreseen)
	}
	return pace.Parallel(ctx, len(slots), parallelColumns, func(ctx context.Context, i int) error {
		if err := open(ctx, i); err != nil {
			return err
		}
		return s.decode(ctx, slots[i], s.pickFor(slots[i], pick))
	})
}

func (s *Scanner) decode(ctx context.Context, slot *slot, pick []int32) error {
	block, err := slot.decoder.Read(ctx, s.Span, pick)
	if err != nil {
		return err
	}
	slot.decodedRows += s.Span.End - s.Span.Start
	if pick == nil && s.Span == s.alignedBlock() && slot.cheapDecoder() == nil {
		block = s.remember(slot, block)
	}
	return s.set(slot, block, pick)
}

func (s *Scanner) set(slot *slot, block *vector.Vector, pick []int32) (err error) {
	b := slot.binding
	if b.convert != nil {
		if block, err = b.convert(block); err != nil {
			return err
		}
	}
	if b.series != nil {
		block = s.seriesBlock(&slot.filled, *b.series, block, pick)
	}
	slot.block, slot.picked = block, pick != nil
	return nil
}
