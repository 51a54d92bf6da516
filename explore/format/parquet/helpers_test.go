package parquet

import (
	"context"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

// opened is a file with the reader that opened it.
type opened struct {
	source.File
	reader *source.Reader
}

func (f opened) file() *file { return f.File.(*file) }

func tryOpen(data []byte) (opened, error) {
	r := testenv.Reader(data)
	f, err := New().Open(context.Background(), r)
	return opened{f, r}, err
}

func open(t testing.TB, data []byte) opened {
	t.Helper()
	f, err := tryOpen(data)
	must(t, err)
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	return testenv.ReadFile(t, "testdata", name+".parquet")
}

// paths lists the columns and, at any depth, the members of structs.
func paths(fields []vector.Field) (all []source.Path) {
	for _, field := range fields {
		all = append(all, source.Path{field.Name})
		if field.Type.Kind == vector.Struct {
			for _, member := range paths(field.Type.Fields) {
				all = append(all, append(source.Path{field.Name}, member...))
			}
		}
	}
	return all
}

// scan reads ranges of a chunk in batches.
func (f opened) scan(chunk int, path source.Path, batch int64, visit func(*vector.Vector), ranges ...source.RowRange) error {
	ctx := context.Background()
	d, err := f.Decoder(ctx, f.reader, chunk, path, ranges)
	if err != nil {
		return err
	}
	defer d.Close()
	for _, rows := range ranges {
		for start := rows.Start; start < rows.End; start += batch {
			v, err := d.Read(ctx, source.RowRange{Start: start, End: min(start+batch, rows.End)}, nil)
			if err != nil {
				return err
			}
			visit(v)
		}
	}
	return nil
}

func (f opened) values(chunk int, path source.Path) (values []vector.Scalar, err error) {
	if f.Rows(chunk) == 0 {
		return nil, nil
	}
	err = f.scan(chunk, path, 8192, func(v *vector.Vector) {
		for row := range v.Len {
			values = append(values, v.Get(row).Clone())
		}
	}, source.RowRange{End: f.Rows(chunk)})
	return values, err
}

// column shows all the rows of a column.
func (f opened) column(path ...string) (rows []string, err error) {
	for chunk := range f.Chunks() {
		values, err := f.values(chunk, path)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			rows = append(rows, show(value))
		}
	}
	return rows, nil
}

func (f opened) readAll() error {
	for _, field := range f.Schema() {
		if _, err := f.column(field.Name); err != nil {
			return err
		}
	}
	return nil
}

// show spells a value as it is stored, as testdata/generate.py does.
func show(s vector.Scalar) string {
	switch storage := s.Type.Storage(); {
	case s.Null:
		return "null"
	case storage == vector.Lists || storage == vector.Structs:
		items := make([]string, len(s.Items))
		for i, item := range s.Items {
			items[i] = show(item)
		}
		return "[" + strings.Join(items, " ") + "]"
	case s.Type.IsFloat() && math.IsNaN(s.Float):
		return "nan"
	case s.Type.IsFloat():
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(s.Float, 'g', 17, 64), "+"))
	case s.Type.Kind == vector.String:
		return "'" + string(s.Bytes) + "'"
	case storage == vector.Bytes && s.Type.Kind != vector.Decimal:
		return "x" + hex.EncodeToString(s.Bytes)
	}
	return s.Big().String()
}
