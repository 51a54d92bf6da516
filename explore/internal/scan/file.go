package scan

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/source"
)

// WholeFile stands for a chunk where a file is judged without its footer, by what its table states.
const WholeFile = -1

// File is a data file seen through a table's columns. Its footer is loaded
// only when something needs it. One goroutine uses it.
type File struct {
	// Footprint, if set, is told on closing what was read and needed.
	Footprint *source.Footprint
	needs     []source.Need

	env       *Env
	data      *source.DataFile
	columns   []Column
	pass      int64
	reader    *source.Reader
	footer    source.File
	chunkRows []int64
	bindings  map[int]*binding
	selection *selection
	// selectionTraffic is what reading deletion vectors has cost.
	selectionTraffic source.Traffic
}

// OpenFile reads nothing yet. The pass is as in memory.Cache.
func (e *Env) OpenFile(data *source.DataFile, columns []Column, pass int64) (*File, error) {
	reader, err := e.reader(data.Object, data.Size, pass)
	if data.Layout != nil {
		reader.Variant = data.Layout.Digest
	}
	return &File{env: e, data: data, columns: columns, pass: pass, reader: reader, chunkRows: data.ChunkRows}, inFile(data.Object, err)
}

// Close releases the file's memory and returns the bytes that were read through it.
func (f *File) Close() source.Traffic {
	f.reader.Memory.Close()
	f.Footprint.Record(f.data.Object, f.reader.Asked(), f.needs)
	traffic := f.reader.Traffic()
	traffic.Add(f.selectionTraffic)
	return traffic
}

func (f *File) fail(err error) error { return inFile(f.data.Object, err) }

// LoadFooter reads the footer now rather than when it is first needed.
func (f *File) LoadFooter(ctx context.Context) error {
	if f.footer != nil {
		return nil
	}
	format, err := named(f.env.Formats, f.data.Format)
	if err == nil && f.reader.Size == source.Unknown {
		var size int64
		if size, err = f.reader.Store.Size(ctx, f.data.Object); err == nil {
			f.reader.Size = size
		}
		err = source.FromStore(err)
	}
	if err != nil {
		return f.fail(err)
	}
	var footer source.File
	if f.data.Layout != nil {
		footer, err = f.env.reopen(format.(source.TextFormat), f.reader, f.data.Layout)
	} else {
		footer, err = f.openFooter(ctx, format)
	}
	if err != nil {
		return f.fail(err)
	}
	if f.chunkRows == nil {
		each, total := source.CountRows(footer)
		if f.data.Rows != source.Unknown && total != f.data.Rows {
			return f.fail(fmt.Errorf("it has %d rows, but the table's log says %d", total, f.data.Rows))
		}
		f.chunkRows = each
	}
	f.footer = footer
	return nil
}

// ChunkRows returns the number of rows in each chunk.
func (f *File) ChunkRows(ctx context.Context) ([]int64, error) {
	if f.chunkRows != nil {
		return f.chunkRows, nil
	}
	err := f.LoadFooter(ctx)
	return f.chunkRows, err
}

// chunkStart is the place in the file of a chunk's first row.
func (f *File) chunkStart(chunk int) (start int64) {
	for _, rows := range f.chunkRows[:chunk] {
		start += rows
	}
	return start
}
