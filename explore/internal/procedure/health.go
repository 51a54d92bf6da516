package procedure

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const defaultSmallFile = 32 << 20

var (
	text    = vector.Of(vector.String)
	bigint  = vector.Of(vector.Int64)
	double  = vector.Of(vector.Float64)
	boolean = vector.Of(vector.Boolean)
)

type health struct {
	findings []finding
	smallest int64
}

func tableHealth(ctx context.Context, call *source.Call) (*source.Answer, error) {
	findings, err := examine(ctx, call)
	if err != nil {
		return nil, err
	}
	h := health{findings, defaultSmallFile}
	if given := call.Arguments["small_file_bytes"]; given != nil {
		h.smallest = given.Value.Int
	}
	if given := call.Arguments["per_file"]; given != nil && given.Value.Int != 0 {
		return h.perFile(), nil
	}
	return h.summary(), nil
}

func (h health) small(f *finding) bool { return f.size != source.Unknown && f.size < h.smallest }

func count(n int64) vector.Scalar {
	return vector.Scalar{Type: bigint, Null: n == source.Unknown, Int: n}
}

func cause(err error) vector.Scalar {
	if err == nil {
		return vector.NullOf(text)
	}
	return vector.StringOf(err.Error())
}

func (h health) perFile() *source.Answer {
	answer := &source.Answer{Fields: []vector.Field{
		{Name: "file_path", Type: text}, {Name: "size_bytes", Type: bigint}, {Name: "stored_rows", Type: bigint}, {Name: "deleted_rows", Type: bigint},
		{Name: "small", Type: boolean}, {Name: "missing_statistics", Type: boolean}, {Name: "missing", Type: boolean}, {Name: "fault", Type: text},
	}}
	for _, f := range h.findings {
		answer.Rows = append(answer.Rows, []vector.Scalar{
			vector.StringOf(f.name), count(f.size), count(f.rows), count(f.deleted),
			vector.BooleanOf(h.small(&f)), vector.BooleanOf(f.blind), vector.BooleanOf(f.missing()), cause(f.fault),
		})
	}
	return answer
}

func (h health) summary() *source.Answer {
	answer := &source.Answer{Fields: []vector.Field{
		{Name: "measure", Type: text}, {Name: "found", Type: bigint}, {Name: "total", Type: bigint}, {Name: "share", Type: double}, {Name: "detail", Type: text},
	}}
	add := func(measure string, found, total int64, detail string) {
		share := vector.Scalar{Type: double, Null: total <= 0 || found == source.Unknown, Float: float64(found) / float64(max(total, 1))}
		answer.Rows = append(answer.Rows, []vector.Scalar{
			vector.StringOf(measure), count(found), count(total), share, {Type: text, Null: found == 0, Bytes: []byte(detail)},
		})
	}
	files := func(measure, detail string, has func(*finding) bool) {
		found := int64(0)
		for _, f := range h.findings {
			if !has(&f) {
				continue
			}
			if found++; found == 1 && detail == "" {
				detail = f.fault.Error()
			}
		}
		add(measure, found, int64(len(h.findings)), detail)
	}
	files("small_files", "under "+memory.Size(h.smallest), h.small)
	deleted, stored, holders := h.deletions()
	add("deleted_rows", deleted, stored, fmt.Sprintf("still stored, in %d of the files", holders))
	files("missing_statistics", "no filter on their data can skip them", func(f *finding) bool { return f.blind })
	files("missing_files", "", (*finding).missing)
	files("unreadable_files", "", func(f *finding) bool { return f.fault != nil && !f.missing() })
	return answer
}

func (h health) deletions() (deleted, stored int64, holders int) {
	for _, f := range h.findings {
		if deleted, stored = plus(deleted, f.deleted), plus(stored, f.rows); f.deleted != 0 {
			holders++
		}
	}
	return deleted, stored, holders
}
