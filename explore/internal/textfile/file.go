package textfile

import (
	"slices"
	"sync"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// progress is what the coordinator alone knows of a file.
type progress struct {
	lines   int64
	rejects rejects
	size    int64
	// partial says that the layout has only the head, and skip that malformed rows are left out.
	partial, skip bool
}

type file struct {
	source.Unindexed
	layout
	progress
	format      *format
	description Description

	mu     sync.Mutex
	loaded map[loadKey]*loadedChunk
	parked []*stream
}

func (f *format) newFile(l layout, p progress) (source.TextFile, error) {
	description, err := l.dialect.Describe()
	if err != nil {
		return nil, err
	}
	return &file{layout: l, progress: p, format: f, description: description, loaded: map[loadKey]*loadedChunk{}}, nil
}

func (f *file) Layout() *source.Layout {
	var w wire.Writer
	f.encode(&w)
	layout := NewLayout(w.Data, f.sequential(), f)
	for _, c := range f.chunks {
		layout.Homes = append(layout.Homes, c.home)
	}
	return layout
}

func (f *file) Reading() source.Reading {
	settings := append([]source.Setting{{Name: "format", Value: f.format.Name()}}, f.description.Settings...)
	if f.encoding != "" {
		settings = slices.DeleteFunc(settings, func(s source.Setting) bool { return s.Name == "encoding" })
		settings = append(settings, source.Setting{Name: "encoding", Value: f.encoding})
	}
	if f.compression != "" {
		settings = append(settings, source.Setting{Name: "compression", Value: f.compression})
	}
	var numbered rejects
	numbered.add(f.rejects, 1)
	return source.Reading{
		Settings: settings, Notices: f.description.Notices, Partial: f.partial,
		Malformed: numbered.first, MalformedRows: numbered.count, Skipped: f.skip,
	}
}

func (f *file) AsText(column string) source.TextFile {
	retypable, ok := f.dialect.(Retypable)
	if !ok {
		return nil
	}
	retyped := f.layout
	retyped.dialect = retypable.AsText(column)
	changed, _ := f.format.newFile(retyped, f.progress)
	return changed
}

func (f *file) Schema() []vector.Field { return f.description.Schema }
func (f *file) Chunks() int            { return len(f.chunks) }
func (f *file) Rows(chunk int) int64   { return f.chunks[chunk].rows }

func (f *file) Stats(chunk int, _ source.Path) expr.Stats { return expr.NoStats(f.Rows(chunk)) }

func (f *file) DecodedSize(chunk int, _ source.Path) int64 {
	return 8*f.Rows(chunk) + (f.chunks[chunk].end-f.startOf(chunk))/int64(max(len(f.Schema()), 1))
}

func (f *file) Memory() int64 {
	size := int64(16*len(f.chunks) + 256*len(f.Schema()))
	if len(f.chunks) > 1 {
		size += parkedStreams * f.memory()
	}
	return size
}

func (*file) Extents(*source.Reader, int, source.Path, source.RowRange) []source.ByteRange {
	return nil
}
