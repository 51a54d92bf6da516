package scan

import (
	"context"
	"slices"
	"strings"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// cachedBlock is a decoded block. A coded one names its dictionary by key, so
// that the dictionary is counted once and no block keeps it alive uncounted.
type cachedBlock struct {
	// vector lacks its Dict, and its codes or values if those are narrowed.
	vector   vector.Vector
	narrowed narrowed
	dict     memory.Key
}

// alignedBlock is the whole block that the span lies in. Only whole blocks are cached.
func (s *Scanner) alignedBlock() source.RowRange {
	start := s.Span.Start / s.blockRows * s.blockRows
	return source.RowRange{Start: start, End: min(start+s.blockRows, s.file.chunkRows[s.chunk])}
}

func (s *Scanner) blockKey(slot *slot) memory.Key {
	key := slot.key
	key.Start, key.Count = s.alignedBlock().Start, int64(s.chunk)<<32|s.blockRows
	return key
}

// remember caches a block if there is room. It returns the block in the form that later scans will get.
func (s *Scanner) remember(slot *slot, block *vector.Vector) *vector.Vector {
	cache := s.file.reader.Cache
	if s.file.env.ShortLived && s.isFirstDecoding(slot) || !cache.MakeRoom(int64(len(block.Data)+4*len(block.Codes)+4*len(block.Offsets))) {
		return block
	}
	if block.Form == vector.Dictionary && source.IsCachedFlat(block.Dict, s.file.chunkRows[s.chunk]) {
		block = block.Flatten(&slot.own)
	}
	entry := compact(block)
	if block.Form != vector.Flat {
		if block.Dict != slot.dict {
			key := slot.key
			key.Count = -s.file.env.dictionaries.Add(1)
			if !cache.Put(key, block.Dict, block.Dict.Memory()) {
				return block
			}
			slot.dict, slot.dictKey = block.Dict, key
		}
		entry.dict = slot.dictKey
	}
	cache.Put(s.blockKey(slot), entry, entry.memory())
	return block
}

// isFirstDecoding leaves a mark in the cache for the next time.
func (s *Scanner) isFirstDecoding(slot *slot) bool {
	cache, mark := s.file.reader.Cache, s.blockKey(slot)
	mark.Start = ^mark.Start
	if cache.Get(mark) != nil {
		return false
	}
	cache.Put(mark, true, 0)
	return true
}

// compact copies a block, less its dictionary.
func compact(block *vector.Vector) *cachedBlock {
	entry, isNarrow := &cachedBlock{}, false
	switch block.Form {
	case vector.Dictionary:
		entry.narrowed, isNarrow = narrow(block.Codes[:block.Len], 0, int32(block.Dict.Len-1))
	case vector.Flat:
		entry.narrowed, isNarrow = narrowValues(block)
	}
	if isNarrow {
		entry.vector = vector.Vector{Type: block.Type, Len: block.Len, Form: block.Form, NoNulls: block.NoNulls, Valid: slices.Clone(block.Valid)}
	} else {
		entry.vector = *block.Clone()
		entry.vector.Dict = nil
	}
	return entry
}

func (b *cachedBlock) memory() int64 { return b.vector.Memory() + b.narrowed.memory() }

// cached returns the current block's entry and its dictionary, or nil unless the cache has both.
func (s *Scanner) cached(slot *slot) (*cachedBlock, *vector.Vector) {
	cache := s.file.reader.Cache
	entry, ok := cache.Get(s.blockKey(slot)).(*cachedBlock)
	if !ok || entry.vector.Form == vector.Flat {
		return entry, nil
	}
	if dict, ok := cache.Get(entry.dict).(*vector.Vector); ok {
		return entry, dict
	}
	return nil, nil
}

func (s *Scanner) isCached(slot *slot) bool {
	entry, _ := s.cached(slot)
	return entry != nil
}

// recall returns the current block from the cache, or nil. If it returns the pick, the block has only those rows.
func (s *Scanner) recall(slot *slot, pick []int32) (*vector.Vector, []int32) {
	entry, dict := s.cached(slot)
	if entry == nil {
		return nil, nil
	}
	aligned := s.alignedBlock()
	if s.Span != aligned || len(pick) == 0 || entry.narrowed.memory() == 0 || len(entry.vector.Valid) > 0 {
		pick = nil
	}
	block := entry.restore(&slot.recalled, dict, pick)
	if s.Span != aligned {
		slot.own.Reset(block.Type).AppendRange(block, int(s.Span.Start-aligned.Start), int(s.Span.End-aligned.Start))
		return &slot.own, nil
	}
	return block, pick
}

// restore returns the block, or some rows of a narrowed one that has no Valid. It may use the buffers of scratch.
func (b *cachedBlock) restore(scratch, dict *vector.Vector, rows []int32) *vector.Vector {
	stored := &b.vector
	if b.narrowed.memory() == 0 {
		if dict == nil {
			return stored
		}
		whole := *stored
		whole.Dict = dict
		return &whole
	}
	n := stored.Len
	if rows != nil {
		n = len(rows)
	}
	if dict != nil {
		scratch.Reset(stored.Type)
		scratch.Len, scratch.Form, scratch.Dict, scratch.NoNulls, scratch.Codes = n, stored.Form, dict, stored.NoNulls, vector.Resized(scratch.Codes, n)
		widen(scratch.Codes, &b.narrowed, rows)
		return scratch
	}
	if scratch.Alloc(stored.Type, n); stored.Type.Storage() == vector.I32 {
		widen(vector.Values[int32](scratch), &b.narrowed, rows)
	} else {
		widen(vector.Values[int64](scratch), &b.narrowed, rows)
	}
	scratch.Valid = append(scratch.Valid, stored.Valid...)
	return scratch
}

// beginsCached reports whether the cache has the block with a row, for a condition's only column.
// Testing such rows costs less than reading what might rule them out.
func (s *Scanner) beginsCached(ctx context.Context, c *Condition, row int64) bool {
	b, _ := s.file.storedColumn(ctx, c) // the probe meets any error again
	if b == nil {
		return false
	}
	key := s.file.blocksKey(b)
	key.Start, key.Count = row/BlockRows*BlockRows, int64(s.chunk)<<32|BlockRows
	return s.file.reader.Cache.Get(key) != nil
}

func (f *File) blocksKey(b *binding) memory.Key {
	return f.reader.Key("block\x00"+strings.Join(b.path, "\x00"), 0, 0)
}
