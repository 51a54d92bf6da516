package scan

import (
	"context"
	"slices"

	"lakeglass/explore/internal/source"
)

// StoredBytes is the size in the file of its columns in some chunks, or in all for nil. It reads only the footer.
func (f *File) StoredBytes(ctx context.Context, chunks []int) (bytes int64, err error) {
	if err := f.LoadFooter(ctx); err != nil {
		return 0, err
	}
	var paths []source.Path
	for column := range f.columns {
		b, err := f.bind(ctx, column)
		if err != nil {
			return 0, err
		} else if b.path != nil {
			paths = append(paths, b.path)
		}
	}
	if chunks == nil {
		for chunk := range f.footer.Chunks() {
			chunks = append(chunks, chunk)
		}
	}
	inspectable, ok := f.footer.(source.Inspectable)
	if !ok {
		// Rows lie whole in such a file, or its format does not say where columns do.
		return f.reader.Size * int64(min(len(paths), 1)*len(chunks)) / int64(max(f.footer.Chunks(), 1)), nil
	}
	layout, err := inspectable.Inspect(f.reader)
	if err != nil {
		return 0, f.fail(err)
	}
	for i, column := range layout.Columns {
		if !slices.ContainsFunc(paths, column.Meets) {
			continue
		}
		for _, chunk := range chunks {
			for _, stored := range layout.Chunk(chunk, i, false).Data {
				bytes += stored.End - stored.Start
			}
		}
	}
	return bytes, nil
}
