// Package formattest is the contract suite that every file format is run against.
package formattest

import (
	"bytes"
	"context"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Opened is a file with the reader that opened it.
type Opened struct {
	source.File
	Reader *source.Reader
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Paths lists the columns and, at any depth, the members of structs.
func Paths(fields []vector.Field) (all []source.Path) {
	for _, field := range fields {
		all = append(all, source.Path{field.Name})
		if field.Type.Kind == vector.Struct {
			for _, member := range Paths(field.Type.Fields) {
				all = append(all, append(source.Path{field.Name}, member...))
			}
		}
	}
	return all
}

// Scan reads ranges of a chunk in batches.
func (f Opened) Scan(chunk int, path source.Path, batch int64, visit func(*vector.Vector), ranges ...source.RowRange) error {
	ctx := context.Background()
	d, err := f.Decoder(ctx, f.Reader, chunk, path, ranges)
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

// Values reads a whole column of a chunk.
func (f Opened) Values(chunk int, path source.Path) (values []vector.Scalar, err error) {
	if f.Rows(chunk) == 0 {
		return nil, nil
	}
	err = f.Scan(chunk, path, 8192, func(v *vector.Vector) {
		for row := range v.Len {
			values = append(values, v.Get(row).Clone())
		}
	}, source.RowRange{End: f.Rows(chunk)})
	return values, err
}

// Identical reports whether two values of one type are stored alike. Unlike SQL, it tells the two zeros apart.
func Identical(a, b vector.Scalar) bool {
	sameFloat := math.Float64bits(a.Float) == math.Float64bits(b.Float) || math.IsNaN(a.Float) && math.IsNaN(b.Float)
	return a.Null == b.Null && a.Int == b.Int && a.Wide == b.Wide && sameFloat && bytes.Equal(a.Bytes, b.Bytes) && slices.EqualFunc(a.Items, b.Items, Identical)
}

// Show spells a value as it is stored, as the Parquet fixtures' generator does.
func Show(s vector.Scalar) string {
	switch storage := s.Type.Storage(); {
	case s.Null:
		return "null"
	case storage == vector.Lists || storage == vector.Structs:
		items := make([]string, len(s.Items))
		for i, item := range s.Items {
			items[i] = Show(item)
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
