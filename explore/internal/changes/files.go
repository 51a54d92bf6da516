package changes

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// mostNotedRows caps the images of one file of the result, since their notes travel with every task.
const mostNotedRows = 1 << 16

func constantNote(field vector.Field, value vector.Scalar) source.Note {
	return source.Note{Column: field.Name, Values: vector.NewConstant(value, 1)}
}

// noted returns a piece's file with the columns that changes add, for rows of one kind and without partners.
func (f *feed) noted(index int, k kind) *source.DataFile {
	p := f.pieces[index]
	file, version := *p.file, constantNote(commitVersion, vector.Int64Of(p.commit.Version))
	file.Notes = []source.Note{
		version,
		{Column: updateVersion.Name, Values: version.Values},
		constantNote(updateOrder, vector.Int64Of(f.order[p.commit.Version])),
		{Column: updateID.Name, First: int64(positionOf(index))},
		constantNote(commitTimestamp, vector.Scalar{Type: timestamp, Int: p.commit.Time.UnixMicro()}),
	}
	if k != asStated {
		file.Notes = append(file.Notes, constantNote(changeType, vector.StringOf(kindNames[k])))
	}
	return &file
}

// only cuts a noted file down to some of its rows.
func only(file *source.DataFile, rows *roaring64.Bitmap) *source.DataFile {
	file.Only, file.Deletes = scan.NewRowSet(rows), nil
	return file
}

// files returns what a scan reads to give an outcome's rows, commit by commit.
func (f *feed) files(found *outcome, changed *columnLists) (files []*source.DataFile) {
	before := f.imageFiles(found.pairs, nil, changed)
	after := f.imageFiles(found.pairs, found.byAfter, changed)
	for i, p := range f.pieces {
		if found.whole[i] {
			files = append(files, f.noted(i, p.kind))
			continue
		}
		for k, rows := range found.single[i] {
			if kind(k) == postimage {
				files = append(append(files, before[i]...), after[i]...)
			}
			if rows != nil {
				files = append(files, only(f.noted(i, kind(k)), rows))
			}
		}
	}
	return files
}

// imageFiles returns, by piece, the files that give the pre-images of some
// pairs or, if their order by post-image is given, the post-images.
func (f *feed) imageFiles(pairs []pair, byAfter []int32, changed *columnLists) map[int][]*source.DataFile {
	k, nth := preimage, func(i int) (int, position) { return i, pairs[i].before }
	if byAfter != nil {
		k, nth = postimage, func(i int) (int, position) { return int(byAfter[i]), pairs[byAfter[i]].after }
	}
	files := map[int][]*source.DataFile{}
	for i := 0; i < len(pairs); {
		_, first := nth(i)
		var rows []uint64
		var indexes []int
		for ; i < len(pairs) && len(rows) < mostNotedRows; i++ {
			index, at := nth(i)
			if at.piece() != first.piece() {
				break
			}
			rows, indexes = append(rows, at.row()), append(indexes, index)
		}
		file := only(f.noted(first.piece(), k), roaring64.BitmapOf(rows...))
		// The first note of a name is the one that counts.
		file.Notes = append(f.pairNotes(pairs, indexes, k, changed), file.Notes...)
		files[first.piece()] = append(files[first.piece()], file)
	}
	return files
}

// pairNotes gives both images of an update the position of the first and the version of the second.
func (f *feed) pairNotes(pairs []pair, indexes []int, k kind, changed *columnLists) (notes []source.Note) {
	numbers := func(field vector.Field, of func(pair) int64) {
		values := new(vector.Vector).Alloc(bigint, len(indexes))
		for i, index := range indexes {
			vector.Values[int64](values)[i] = of(pairs[index])
		}
		notes = append(notes, source.Note{Column: field.Name, Values: values})
	}
	if k == postimage {
		numbers(updateID, func(p pair) int64 { return int64(p.before) })
	} else if f.Mode == NetChanges {
		numbers(updateVersion, func(p pair) int64 { return f.versionOf(p.after) })
		numbers(updateOrder, func(p pair) int64 { return f.order[f.versionOf(p.after)] })
	}
	if changed != nil {
		lists := &vector.Vector{Type: changedColumns.Type, Len: len(indexes), Form: vector.Dictionary, Dict: changed.lists}
		for _, index := range indexes {
			lists.Codes = append(lists.Codes, changed.codes[index])
		}
		notes = append(notes, source.Note{Column: changedColumns.Name, Values: lists})
	}
	return notes
}
