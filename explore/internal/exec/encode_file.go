package exec

import (
	"slices"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// encodeSplits writes a file once for each run of its splits, and a mapping once
// for each run of its files. A log's statistics stay behind: the coordinator has used them.
func encodeSplits(w *wire.Writer, splits []split, columns []scan.Column) {
	w.Int(len(splits))
	var file *source.DataFile
	var mapping *source.Mapping
	for _, s := range splits {
		w.Bool(s.file != file)
		if s.file != file {
			file = s.file
			encodeFile(w, file, columns)
			w.Bool(file.Mapping != mapping)
			if file.Mapping != mapping {
				mapping = file.Mapping
				encodeMapping(w, mapping)
			}
		}
		for _, v := range []int64{int64(s.node), int64(s.chunk), s.rows.Start, s.rows.End, s.base, s.live} {
			w.Int64(v)
		}
		w.Bool(s.always)
	}
}

func decodeSplits(r *wire.Reader) (splits []split) {
	var file *source.DataFile
	var mapping *source.Mapping
	for range r.Count() {
		if r.Bool() {
			if file = decodeFile(r); r.Bool() {
				mapping = decodeMapping(r)
			}
			file.Mapping = mapping
		}
		splits = append(splits, split{file, r.Int(), r.Int(), source.RowRange{Start: r.Int64(), End: r.Int64()}, r.Int64(), r.Int64(), r.Bool()})
	}
	return splits
}

func encodeObject(w *wire.Writer, o source.Object) {
	for _, v := range []string{o.Store, o.Location, o.Name, o.Version} {
		w.String(v)
	}
}

func decodeObject(r *wire.Reader) source.Object {
	return source.Object{Store: r.Text(), Location: r.Text(), Name: r.Text(), Version: r.Text()}
}

func encodeFile(w *wire.Writer, f *source.DataFile, columns []scan.Column) {
	encodeObject(w, f.Object)
	w.String(f.Format)
	w.Int64(f.Size)
	w.Bool(f.LooseSize)
	w.Int64(f.Rows)
	w.Bytes(vector.BytesOf(f.ChunkRows))
	encodeRowSet(w, f.Only)
	encodeRowSet(w, f.Deletes)
	w.Int(len(f.Constants))
	for _, constant := range f.Constants {
		w.String(constant.Column)
		constant.Value.Encode(w)
	}
	notes := slices.DeleteFunc(slices.Clone(f.Notes), func(note source.Note) bool {
		return !slices.ContainsFunc(columns, func(c scan.Column) bool { return c.Hidden && c.Path[0] == note.Column })
	})
	w.Int(len(notes))
	for _, note := range notes {
		encodeNote(w, note)
	}
	if w.Bool(f.Lineage != nil); f.Lineage != nil {
		w.Int64(f.Lineage.FirstRowID)
		w.Int64(f.Lineage.Version)
	}
	if w.Bool(f.Layout != nil); f.Layout != nil {
		w.Bytes(f.Layout.Data)
		w.String(f.Layout.Digest)
	}
}

func decodeFile(r *wire.Reader) *source.DataFile {
	f := &source.DataFile{
		Object: decodeObject(r), Format: r.Text(), Size: r.Int64(), LooseSize: r.Bool(), Rows: r.Int64(),
		ChunkRows: vector.View[int64](r.Bytes()), Only: decodeRowSet(r), Deletes: decodeRowSet(r),
	}
	for range r.Count() {
		f.Constants = append(f.Constants, source.Constant{Column: r.Text(), Value: vector.DecodeScalar(r)})
	}
	for range r.Count() {
		f.Notes = append(f.Notes, decodeNote(r))
	}
	if r.Bool() {
		f.Lineage = &source.Lineage{FirstRowID: r.Int64(), Version: r.Int64()}
	}
	if r.Bool() {
		f.Layout = &source.Layout{Data: r.Bytes(), Digest: r.Text()}
	}
	return f
}

func encodeRowSet(w *wire.Writer, set *source.RowSet) {
	if w.Bool(set != nil); set == nil {
		return
	}
	w.Int64(set.Count)
	encodeObject(w, set.Object)
	w.Int64(set.Offset)
	w.Int64(set.Size)
	if w.Bool(set.Inline != nil); set.Inline != nil {
		w.Bytes(set.Inline)
	}
	w.String(set.Target)
	w.Int(len(set.Files))
	for _, file := range set.Files {
		encodeDeleteFile(w, file)
	}
}

func decodeRowSet(r *wire.Reader) *source.RowSet {
	if !r.Bool() {
		return nil
	}
	set := &source.RowSet{Count: r.Int64(), Object: decodeObject(r), Offset: r.Int64(), Size: r.Int64()}
	if r.Bool() {
		set.Inline = r.Bytes()
	}
	set.Target = r.Text()
	for range r.Count() {
		set.Files = append(set.Files, decodeDeleteFile(r))
	}
	return set
}

func encodeDeleteFile(w *wire.Writer, f *source.DeleteFile) {
	encodeObject(w, f.Object)
	w.String(f.Format)
	w.Int64(f.Size)
	w.Int(len(f.Key))
	for _, column := range f.Key {
		w.Strings(column.Path)
		column.Type.Encode(w)
	}
}

func decodeDeleteFile(r *wire.Reader) *source.DeleteFile {
	f := &source.DeleteFile{Object: decodeObject(r), Format: r.Text(), Size: r.Int64()}
	for range r.Count() {
		f.Key = append(f.Key, source.KeyColumn{Path: r.Strings(), Type: vector.DecodeType(r)})
	}
	return f
}

// encodeNote keeps the form of the values, which says whether they vary.
func encodeNote(w *wire.Writer, note source.Note) {
	w.String(note.Column)
	w.Int64(note.First)
	v := note.Values
	if w.Bool(v != nil); v == nil {
		return
	}
	if w.Int(int(v.Form)); v.Form == vector.Flat {
		v.Encode(w)
		return
	}
	v.Dict.Encode(w)
	w.Bytes(vector.BytesOf(v.Codes))
}

func decodeNote(r *wire.Reader) source.Note {
	note := source.Note{Column: r.Text(), First: r.Int64()}
	if !r.Bool() {
		return note
	}
	form := vector.Form(r.Int())
	if note.Values = vector.DecodeVector(r); form != vector.Flat {
		codes := vector.View[int32](r.Bytes())
		note.Values = &vector.Vector{Type: note.Values.Type, Len: max(len(codes), 1), Form: form, Dict: note.Values, Codes: codes}
	}
	return note
}

func encodeMapping(w *wire.Writer, m *source.Mapping) {
	if w.Bool(m != nil); m == nil {
		return
	}
	encodeMapped(w, m.Columns)
	w.Bool(m.ByID)
	w.Bool(m.Aliased)
	w.String(m.RowID)
	w.String(m.RowVersion)
}

func decodeMapping(r *wire.Reader) *source.Mapping {
	if !r.Bool() {
		return nil
	}
	return &source.Mapping{Columns: decodeMapped(r), ByID: r.Bool(), Aliased: r.Bool(), RowID: r.Text(), RowVersion: r.Text()}
}

// encodeMapped tells nil, which keeps the table's names, from an empty list, which maps nothing.
func encodeMapped(w *wire.Writer, fields []source.MappedField) {
	if w.Bool(fields != nil); fields == nil {
		return
	}
	w.Int(len(fields))
	for _, field := range fields {
		w.String(field.Name)
		w.String(field.Stored)
		w.Int(int(field.ID))
		w.Strings(field.Aliases)
		encodeMapped(w, field.Members)
		if w.Bool(field.Default != nil); field.Default != nil {
			field.Default.Encode(w)
		}
	}
}

func decodeMapped(r *wire.Reader) []source.MappedField {
	if !r.Bool() {
		return nil
	}
	fields := make([]source.MappedField, r.Count())
	for i := range fields {
		fields[i] = source.MappedField{Name: r.Text(), Stored: r.Text(), ID: int32(r.Int()), Aliases: r.Strings(), Members: decodeMapped(r)}
		if r.Bool() {
			fields[i].Default = new(vector.DecodeScalar(r))
		}
	}
	return fields
}
