package vortex

import (
	"cmp"
	"context"
	"strconv"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// entries is a dictionary's values, followed by a NULL for the codes that are NULL. It never changes.
type entries struct {
	vector   *vector.Vector
	count    int
	hasNulls bool
}

func (s *reading) decodeEntries(values array, t *vector.Type, count int) *entries {
	e := &entries{vector: vector.New(t), count: count}
	if count > 0 {
		decoded := s.temporary(values, 0, count)
		defer recycle(decoded)
		s.afford(filelimit.FlatSize(decoded, 0, count))
		e.vector, e.hasNulls = decoded.Clone(), decoded.Valid.Count(count) < count
	}
	e.vector.AppendNulls(1)
	return e
}

// entriesKey names the member too, since the values may be structs of which only one is read.
func entriesKey(r *source.Reader, values *layout) memory.Key {
	part := "vortex dictionary"
	for d := values.dtype; len(d.fields) > 0; d = cmp.Or(d.chosen, d.fields[0]) {
		part += " " + strconv.FormatBool(d.projected) + strconv.Itoa(d.member)
	}
	first := values
	for len(first.children) > 0 {
		first = first.children[0]
	}
	return r.Key(part+" "+values.dtype.typ.String(), first.segment.offset, int64(values.rows))
}

// entriesOf decodes a dictionary layout's values, which many segments of codes share.
func (s *reading) entriesOf(values *layout, owner *scope) *entries {
	key := entriesKey(s.reader, values)
	e, cached := s.reader.Cache.Get(key).(*entries)
	if !cached {
		var brief scope
		defer brief.close(s.reader.Memory)
		e = s.decodeEntries(values.open(s, &brief, unplaced), values.dtype.typ, values.rows)
		s.reader.Cache.Put(key, e, e.vector.Memory())
	}
	owner.reserve(s, e.vector.Memory())
	return e
}

// dictionary stays coded, so that a filter runs once for each entry.
type dictionary struct {
	codes   array
	decode  func(*reading) *entries
	entries *entries
}

func parseDictionary(n node) array {
	count := n.metadata.count(1)
	values := n.child(1, n.dtype, count)
	return &dictionary{codes: n.indexes(0, n.metadata.ptype(2), n.rows), decode: func(s *reading) *entries {
		e := s.decodeEntries(values, n.dtype.typ, count)
		n.owner.reserve(s, e.vector.Memory())
		return e
	}}
}

func (a *dictionary) read(s *reading, dst *vector.Vector, from, to int) {
	if a.entries == nil {
		a.entries = a.decode(s)
	}
	stored := s.temporary(a.codes, from, to)
	defer recycle(stored)
	codes, null := vector.Values[int32](stored), int32(a.entries.count)
	fillNulls(codes, stored.Valid, 0)
	need(kernel.LargestCode(codes) < uint32(null) || stored.Valid.Count(len(codes)) == 0, "a code lies outside its dictionary")
	fillNulls(codes, stored.Valid, null)
	// The buffers change hands, which spares a copy.
	dst.Reset(a.entries.vector.Type)
	stored.Data, dst.Codes = vector.BytesOf(dst.Codes[:cap(dst.Codes)]), codes
	dst.Len, dst.Form, dst.Dict = len(codes), vector.Dictionary, a.entries.vector
	dst.NoNulls = !a.entries.hasNulls && len(stored.Valid) == 0
}

func fillNulls(codes []int32, valid vector.Bitmap, code int32) {
	if len(valid) == 0 {
		return
	}
	for row := range codes {
		if !valid.Has(row) {
			codes[row] = code
		}
	}
}

// coded makes dst rows of a dictionary, and returns the codes for the caller to fill in.
func (s *reading) coded(dst, dict *vector.Vector, rows int) []int32 {
	s.afford(4 * rows)
	dst.Reset(dict.Type)
	dst.Len, dst.Form, dst.Dict, dst.Codes = rows, vector.Dictionary, dict, vector.Resized(dst.Codes, rows)
	return dst.Codes
}

// Dictionary knows the values of a column that has one dictionary for the whole file.
func (f *file) Dictionary(ctx context.Context, r *source.Reader, _ int, path source.Path) (_ *vector.Vector, err error) {
	defer inColumn(path, &err)
	defer catch(&err)
	l, addsNulls := f.layoutOf(path).unwrapped()
	if l.kind != dictionaryLayout {
		return nil, nil
	}
	s := f.newReading(ctx, r, nil)
	defer s.close()
	e := s.entriesOf(l.children[0], &s.scope)
	if addsNulls || f.Stats(0, path).Nulls != 0 {
		return e.vector, nil
	}
	withoutNull := vector.New(e.vector.Type)
	withoutNull.AppendRange(e.vector, 0, e.count)
	return withoutNull, nil
}

// constant is one value in every row.
type constant struct{ single *vector.Vector }

func parseConstant(n node) array { return n.constant() }

func (n node) constant() constant {
	single := scalarOf(n.dtype, n.buffer(0))
	n.hold(single.Memory())
	return constant{single}
}

func parseNull(n node) array {
	n.expect(n.dtype.kind == nullKind)
	return constant{vector.NewConstant(vector.NullOf(n.dtype.typ), 1).Dict}
}

func (a constant) read(_ *reading, dst *vector.Vector, from, to int) {
	dst.Reset(a.single.Type)
	dst.Len, dst.Form, dst.Dict = to-from, vector.Constant, a.single
}

// sparse is a constant with patches.
type sparse struct {
	fill    constant
	patches *patches
}

func parseSparse(n node) array {
	a := sparse{fill: n.constant()}
	a.patches, _ = n.patches(1, 0, n.dtype)
	return a
}

func (a sparse) read(s *reading, dst *vector.Vector, from, to int) {
	places, origin, values := a.patches.within(s, from, to)
	if values == nil {
		a.fill.read(s, dst, from, to)
		return
	}
	defer recycle(values)
	dict := a.fill.single.Clone()
	s.appendAll(dict, values)
	codes := s.coded(dst, dict, to-from)
	clear(codes)
	for i, place := range places {
		codes[place-origin] = int32(i + 1)
	}
}
