package procedure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// inspectedFormats are known beforehand, so that no other file is opened for nothing.
var inspectedFormats = []string{"parquet", "vortex"}

// sharedColumn names the bytes that belong to no one column.
const sharedColumn = "(all columns)"

// storedFile is an open data file, and what the query read of it.
type storedFile struct {
	*source.Inspection
	name   string
	size   int64
	footer source.File
	// names are the table's for the columns. One that the table does not have keeps the file's.
	names   []string
	inTable []bool
	read    source.Ranges
	// needs has the paths that were needed of each chunk, by their top-level column.
	needs map[int]map[string][]source.Path
}

// eachFile visits the files in order, one at a time, while the next few are being opened.
func (l *layout) eachFile(ctx context.Context, out *listing, visit func(ctx context.Context, f *storedFile) error) error {
	lender, lends := l.Files.(source.FooterLender)
	files := slices.DeleteFunc(slices.Clone(l.files), func(f *source.DataFile) bool { return !lends || !slices.Contains(inspectedFormats, f.Format) })
	if len(files) < len(l.files) {
		out.notices = append(out.notices, fmt.Sprintf("Only Parquet and Vortex files are looked into, which leaves out %d of %d.", len(l.files)-len(files), len(l.files)))
	}
	turns := make([]chan struct{}, len(files)+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	return pace.Parallel(ctx, len(files), overlap, func(ctx context.Context, i int) error {
		return lender.Footer(ctx, files[i], func(footer source.File, r *source.Reader) error {
			select {
			case <-turns[i]:
			case <-ctx.Done():
				return ctx.Err()
			}
			f, err := l.inspect(files[i], footer, r)
			if err == nil {
				err = visit(ctx, f)
			}
			if err = errors.Join(err, out.err); err == nil {
				close(turns[i+1])
			}
			return err
		})
	})
}

func (l *layout) inspect(data *source.DataFile, footer source.File, r *source.Reader) (f *storedFile, err error) {
	f = &storedFile{name: data.Object.Name, size: r.Size, footer: footer, needs: map[int]map[string][]source.Path{}}
	if f.Inspection, err = footer.(source.Inspectable).Inspect(r); err != nil {
		return nil, err
	}
	for _, column := range f.Columns {
		name, inTable := nameInTable(column.Steps, data.Mapping)
		f.names, f.inTable = append(f.names, name), append(f.inTable, inTable)
	}
	var needs []source.Need
	f.read, needs = l.readsOf(data)
	for _, need := range needs {
		if f.needs[need.Chunk] == nil {
			f.needs[need.Chunk] = map[string][]source.Path{}
		}
		f.needs[need.Chunk][need.Path[0]] = append(f.needs[need.Chunk][need.Path[0]], need.Path)
	}
	return f, nil
}

// nameInTable follows the table's mapping backwards.
func nameInTable(steps []vector.Field, mapping *source.Mapping) (name string, inTable bool) {
	if len(steps) == 0 {
		return sharedColumn, true
	}
	var members []source.MappedField
	if inTable = true; mapping != nil {
		members = mapping.Columns
	}
	var parts []string
	// A map's entry is a struct to the engine, but not to the table.
	parent, entry := vector.Struct, false
	for _, step := range steps {
		part, at := step.Name, -1
		switch {
		case members == nil:
		case parent != vector.Struct:
			at = 0
		case entry:
			at = slices.Index([]string{"key", "value"}, step.Name)
		default:
			if at = findMapped(members, step, mapping.ByID); at >= 0 {
				part = members[at].Name
			}
			inTable = at >= 0
		}
		if at >= 0 && at < len(members) {
			members = members[at].Members
		} else {
			members = nil
		}
		if entry = parent == vector.Map; !entry {
			parts = append(parts, part)
		}
		parent = step.Type.Kind
	}
	return strings.Join(parts, "."), inTable
}

func findMapped(members []source.MappedField, stored vector.Field, byID bool) int {
	at := slices.IndexFunc(members, func(m source.MappedField) bool {
		switch {
		case !byID || m.ID == 0:
			return m.Stored == stored.Name
		case stored.ID == 0:
			return slices.Contains(m.Aliases, stored.Name)
		}
		return m.ID == stored.ID
	})
	if at < 0 && !byID {
		return slices.IndexFunc(members, func(m source.MappedField) bool { return strings.EqualFold(m.Stored, stored.Name) })
	}
	return at
}

// needed reports whether the query wanted values of a column chunk, from the file or from the cache.
func (f *storedFile) needed(chunk, column int) bool {
	steps := f.Columns[column].Steps
	if len(steps) == 0 {
		return len(f.needs[chunk]) > 0
	}
	return slices.ContainsFunc(f.needs[chunk][steps[0].Name], f.Columns[column].Meets)
}

func (f *storedFile) typeOf(column int) string {
	if steps := f.Columns[column].Steps; len(steps) > 0 {
		return steps[len(steps)-1].Type.String()
	}
	return ""
}

// usage sums what a query took of some column chunks.
type usage struct{ needed, cached, read int64 }

const usageSchema = "chunks_needed bigint, chunks_cached bigint, read_bytes bigint"

func (u *usage) add(f *storedFile, chunk, column int, stored *source.StoredChunk) {
	read := f.read.Within(stored.Data...)
	if u.read += read; f.needed(chunk, column) {
		if u.needed++; read == 0 && len(stored.Data) > 0 {
			u.cached++
		}
	}
}

func sizeOf(ranges []source.ByteRange) (size int64) {
	for _, r := range ranges {
		size += r.End - r.Start
	}
	return size
}

// spanOf reaches from the first of some ranges to the last.
func spanOf(ranges ...source.ByteRange) (span source.ByteRange) {
	for _, r := range ranges {
		if span.End == 0 {
			span = r
		} else if r.End > 0 {
			span = source.ByteRange{Start: min(span.Start, r.Start), End: max(span.End, r.End)}
		}
	}
	return span
}

// plus is Unknown if either is.
func plus(a, b int64) int64 {
	if a < 0 || b < 0 {
		return source.Unknown
	}
	return a + b
}
