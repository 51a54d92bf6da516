package scan

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// namedRows returns nil for a nil set. The bitmap is shared, and must not be changed.
func (f *File) namedRows(ctx context.Context, set *source.RowSet) (*roaring64.Bitmap, error) {
	switch {
	case set == nil:
		return nil, nil
	case len(set.Files) == 0:
		return f.loadVector(ctx, set)
	case !edition.Full:
		return nil, edition.ErrNeedsFull
	}
	key := f.reader.Key("named rows\x00"+f.identify(set), 0, 0)
	if cached, ok := f.reader.Cache.Get(key).(*roaring64.Bitmap); ok {
		return cached, nil
	}
	rows := roaring64.New()
	if set.HasVector() {
		listed, err := f.loadVector(ctx, set)
		if err != nil {
			return nil, err
		}
		rows.Or(listed)
	}
	var keyed []*source.DeleteFile
	for _, file := range set.Files {
		if file.Key != nil {
			keyed = append(keyed, file)
			continue
		}
		byTarget, err := f.positions(ctx, file)
		if err != nil {
			return nil, err
		}
		if listed := byTarget[set.Target]; listed != nil {
			rows.Or(listed)
		}
	}
	// Writers may list a position that no row has, which deletes nothing.
	rows.RemoveRange(uint64(f.chunkStart(len(f.chunkRows))), 1<<63)
	if err := f.addEqualRows(ctx, rows, keyed); err != nil {
		return nil, err
	}
	rows.RunOptimize()
	f.reader.Cache.Put(key, rows, int64(rows.GetSizeInBytes()))
	return rows, nil
}

// identify stands for all that decides a set's rows.
func (f *File) identify(set *source.RowSet) string {
	sum := vector.Digest{}.WithWord(uint64(keySeed)).WithBytes(fmt.Appendf(nil, "%q %d %q %q", set.Object.ID(), set.Offset, set.Inline, set.Target))
	for _, file := range set.Files {
		sum = sum.WithBytes([]byte(file.Object.ID())).WithBytes([]byte(f.keyName(file.Key)))
	}
	return string(vector.BytesOf([]vector.Digest{sum}))
}

// positions returns the rows that a delete file lists, by data file.
func (f *File) positions(ctx context.Context, file *source.DeleteFile) (map[string]*roaring64.Bitmap, error) {
	key := f.reader.Key("positions", 0, 0)
	key.File = file.Object.ID()
	if cached, ok := f.reader.Cache.Get(key).(map[string]*roaring64.Bitmap); ok {
		return cached, nil
	}
	byTarget, held := map[string]*roaring64.Bitmap{}, f.env.Budget.NewAccount()
	defer held.Close()
	columns := ColumnsOf([]vector.Field{{Name: source.DeletedFile, Type: vector.Of(vector.String)}, {Name: source.DeletedRow, Type: vector.Of(vector.Int64)}})
	var target string
	var rows *roaring64.Bitmap
	var size int64
	// A bitmap takes up to two bytes for each row, and much more for each stretch of 65,536 that has one.
	type stretch struct {
		of    *roaring64.Bitmap
		first uint64
	}
	const stretchBytes = 320
	var current stretch
	begun := map[stretch]bool{}
	err := f.readAll(ctx, f.storedRows(file, nil), columns, func(_ int64, batch *vector.Batch) error {
		before := size
		for row := range batch.Len {
			names, name := batch.Columns[0].Locate(row)
			places, place := batch.Columns[1].Locate(row)
			if !names.Valid.Has(name) || !places.Valid.Has(place) || vector.View[int64](places.Data)[place] < 0 {
				return inFile(file.Object, errors.New("damaged: a row of this delete file lacks its "+source.DeletedFile+" or its "+source.DeletedRow))
			}
			if rows == nil || string(names.Bytes(name)) != target {
				target = string(names.Bytes(name))
				bare := source.BarePath(target)
				if rows = byTarget[bare]; rows == nil {
					rows = roaring64.New()
					byTarget[bare], size = rows, size+int64(len(target))+256
				}
			}
			position := vector.View[uint64](places.Data)[place]
			if next := (stretch{rows, position &^ 0xffff}); next != current {
				if current = next; !begun[next] {
					begun[next], size = true, size+stretchBytes
				}
			}
			rows.Add(position)
		}
		size += 2 * int64(batch.Len)
		return inFile(file.Object, held.Reserve(size-before))
	})
	if err == nil {
		f.reader.Cache.Put(key, byTarget, size)
	}
	return byTarget, err
}

func (f *File) storedRows(file *source.DeleteFile, mapping *source.Mapping) *source.DataFile {
	return &source.DataFile{Object: file.Object, Format: file.Format, Size: file.Size, LooseSize: f.data.LooseSize, Rows: source.Unknown, Mapping: mapping}
}

// readAll hands visit some columns of every row of a file that has no deletes, with the place of each batch's first row.
func (f *File) readAll(ctx context.Context, data *source.DataFile, columns []Column, visit func(first int64, batch *vector.Batch) error) error {
	file, err := f.env.OpenFile(data, columns, f.pass)
	defer func() { f.selectionTraffic.Add(file.Close()) }()
	if err != nil {
		return err
	}
	chunkRows, err := file.ChunkRows(ctx)
	if err != nil {
		return err
	}
	all := make([]int, len(columns))
	for i := range all {
		all[i] = i
	}
	s := NewScanner(len(columns), nil, all)
	defer s.Stop()
	for chunk, rows := range chunkRows {
		err := s.Start(ctx, file, Request{Chunk: chunk, Rows: AppendRange(nil, source.RowRange{End: rows}), Whole: true})
		for more := err == nil; more && err == nil; {
			var batch *vector.Batch
			if more, err = s.Next(ctx); !more {
				break
			} else if batch, err = s.Take(ctx, all, nil, true); err == nil {
				err = visit(s.chunkStart+s.Span.Start, batch)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Deleted counts the rows of a file that its Deletes name.
func (o *Opener) Deleted(ctx context.Context, data *source.DataFile) (int64, error) {
	file, err := o.Env.OpenFile(data, nil, 0)
	defer func() { o.BytesRead.Add(file.Close().Read) }()
	if err == nil {
		err = file.loadSelection(ctx)
	}
	if err != nil || file.selection == nil {
		return 0, err
	}
	return int64(file.selection.listed.GetCardinality()), nil
}
