package exec

import (
	"slices"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const mostCodeCombinations = 1 << 18

// codeMemo groups dictionary-coded keys without looking at their values: each
// combination of codes goes to the index once, and is remembered after that.
type codeMemo struct {
	dicts []*vector.Vector
	// groups has each combination's group, or unseen.
	groups []int32

	combined, ids, misses []int32
	missed                []vector.Vector
	keys                  []*vector.Vector
}

const (
	unseen = -1
	asked  = -2
)

func (m *codeMemo) forget() { m.dicts = m.dicts[:0] }

// prepare reports whether the keys can go through the memo.
func (m *codeMemo) prepare(keys []*vector.Vector) bool {
	combinations := int64(1)
	for _, key := range keys {
		if key.Form == vector.Flat {
			return false
		}
		if combinations *= int64(key.Dict.Len); combinations > mostCodeCombinations {
			return false
		}
	}
	if !slices.EqualFunc(m.dicts, keys, func(dict, key *vector.Vector) bool { return dict == key.Dict }) {
		m.dicts = m.dicts[:0]
		for _, key := range keys {
			m.dicts = append(m.dicts, key.Dict)
		}
		m.groups = vector.Resized(m.groups, int(combinations))
		for i := range m.groups {
			m.groups[i] = unseen
		}
	}
	return true
}

func (m *codeMemo) find(index *groupIndex, scratch *groupScratch, keys []*vector.Vector, n int) []int32 {
	combined := m.combine(keys, n)
	m.ids = vector.Resized(m.ids, n)
	if kernel.LookupGroups(m.ids, m.groups, combined) {
		return m.ids
	}
	m.misses = m.misses[:0]
	for row, code := range combined {
		if m.groups[code] == unseen {
			m.groups[code] = asked
			m.misses = append(m.misses, int32(row))
		}
	}
	m.missed, m.keys = vector.Resized(m.missed, len(keys)), vector.Resized(m.keys, len(keys))
	for i, key := range keys {
		m.keys[i] = key.Take(&m.missed[i], m.misses)
	}
	for i, id := range index.find(scratch, m.keys, len(m.misses)) {
		m.groups[combined[m.misses[i]]] = id
	}
	kernel.LookupGroups(m.ids, m.groups, combined)
	return m.ids
}

func (m *codeMemo) combine(keys []*vector.Vector, n int) (combined []int32) {
	m.combined = vector.Resized(m.combined, n)
	for _, key := range keys {
		switch {
		case key.Form == vector.Constant:
		case combined == nil:
			combined = key.Codes[:n]
		default:
			kernel.CombineCodes(m.combined, combined, key.Codes[:n], int32(key.Dict.Len))
			combined = m.combined
		}
	}
	if combined == nil {
		clear(m.combined)
		return m.combined
	}
	return combined
}
