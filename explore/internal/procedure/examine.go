package procedure

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// overlap is how many files are looked at at once. The time goes in waiting.
const overlap = 16

// finding is what is known of one file. Counts may be Unknown.
type finding struct {
	name                string
	size, rows, deleted int64
	// blind says that statistics cannot rule out the file, or some row group of it, by any column.
	blind bool
	// fault is why the file or its deletes cannot be read.
	fault error
}

func (f *finding) missing() bool { return errors.Is(f.fault, fs.ErrNotExist) }

func examine(ctx context.Context, call *source.Call) ([]finding, error) {
	files := call.Snapshot.Files
	findings, columns := make([]finding, len(files)), boundable(nil, call.Snapshot.Schema)
	err := pace.Parallel(ctx, len(files), overlap, func(ctx context.Context, i int) error {
		file, f := files[i], &findings[i]
		*f = finding{name: file.Object.Name, size: file.Size, rows: file.Rows}
		logged := call.Snapshot.Detail != nil
		if logged {
			f.blind = blindInLog(file, columns)
		}
		var measured bool
		if measured, f.fault = probe(ctx, call.Files, file.Object, file.Size, true); measured && (!logged || f.rows == source.Unknown) {
			f.fault = f.readFooter(ctx, call.Files, file)
		}
		if deletes := file.Deletes; deletes != nil {
			if f.deleted = deletes.Len(); f.fault == nil {
				f.fault = probeDeletes(ctx, call.Files, deletes)
			}
			if f.fault == nil && f.deleted == source.Unknown {
				if f.deleted, f.fault = call.Files.Deleted(ctx, file); f.fault != nil {
					f.deleted = source.Unknown
				}
			}
		}
		f.blind = f.blind && f.rows != 0
		return ctx.Err()
	})
	return findings, err
}

func probeDeletes(ctx context.Context, files source.FileOpener, deletes *source.RowSet) (err error) {
	if deletes.HasVector() && deletes.Inline == nil {
		_, err = probe(ctx, files, deletes.Object, deletes.Offset+4+deletes.Size, false)
	}
	return err
}

// probe reads the last of the bytes that a file should have. If exact is set, it may have no more.
// The file is measured if all is well and its store knows its size, without which a footer cannot be found.
func probe(ctx context.Context, files source.FileOpener, object source.Object, size int64, exact bool) (measured bool, err error) {
	err = files.Bytes(ctx, object, func(r *source.Reader) error {
		if measured = r.Size != source.Unknown; measured && size != source.Unknown && (r.Size < size || exact && r.Size > size) {
			return fmt.Errorf("it has %d bytes, but the table's log needs %d", r.Size, size)
		} else if r.Size == 0 {
			return nil
		}
		// Not through the Reader, which would fetch a small file whole.
		return <-r.Store.Read(ctx, object, max(size-1, 0), make([]byte, 1))
	})
	return measured && err == nil, err
}

// readFooter counts the rows, and judges the statistics that stand in for a log's.
func (f *finding) readFooter(ctx context.Context, files source.FileOpener, file *source.DataFile) error {
	return files.Columns(ctx, file.Object, file.Format, func(footer source.File, _ *source.Reader) error {
		columns := boundable(nil, footer.Schema())
		f.rows = 0
		for chunk := range footer.Chunks() {
			f.rows += footer.Rows(chunk)
			f.blind = f.blind || footer.Rows(chunk) > 0 && blind(columns, func(c column) expr.Stats { return footer.Stats(chunk, c.path) })
		}
		return nil
	})
}

type column struct {
	path source.Path
	kind *vector.Type
}

// boundable lists the columns and struct members that every writer can keep bounds for.
func boundable(parent source.Path, fields []vector.Field) (columns []column) {
	for _, field := range fields {
		path, t := append(slices.Clip(parent), field.Name), field.Type
		if t.Kind == vector.Struct {
			columns = append(columns, boundable(path, t.Fields)...)
		} else if t.IsNumeric() || t.Kind == vector.String || t.Kind == vector.Date || t.Kind == vector.Timestamp {
			columns = append(columns, column{path, t})
		}
	}
	return columns
}

// blind is false if there is no column to keep statistics of.
func blind(columns []column, of func(column) expr.Stats) bool {
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(c column) bool {
		stats := of(c)
		return stats.HasBounds || stats.Nulls != source.Unknown && stats.Nulls == stats.Rows
	})
}

func blindInLog(file *source.DataFile, columns []column) bool {
	if file.Stats == nil || file.Rows == source.Unknown {
		return true
	}
	stored := slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		return slices.ContainsFunc(file.Constants, func(constant source.Constant) bool { return constant.Column == c.path[0] })
	})
	return blind(stored, func(c column) expr.Stats { return file.Stats.Column(c.path, c.kind) })
}
