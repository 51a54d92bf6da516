package exec

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

func (q *request) encode(w *wire.Writer) {
	for _, v := range []int64{int64(q.op), q.pass, q.input, q.job, q.from, q.skip, q.take, q.bytes, int64(q.rate)} {
		w.Int64(v)
	}
	w.Bool(q.reverse)
	w.Bytes(vector.BytesOf(q.positions))
	q.low.Encode(w)
	q.high.Encode(w)
	encodeParts(w, q.parts)
	w.Strings(q.files)
	encodeSplits(w, q.splits)
	q.fragment.encode(w)
}

func decodeRequest(r *wire.Reader) *request {
	return &request{
		op: operation(r.Int()), pass: r.Int64(), input: r.Int64(), job: r.Int64(),
		from: r.Int64(), skip: r.Int64(), take: r.Int64(), bytes: r.Int64(), rate: uint64(r.Int64()),
		reverse: r.Bool(), positions: vector.View[int64](r.Bytes()),
		low: vector.DecodeBatch(r), high: vector.DecodeBatch(r),
		parts: decodeParts(r), files: r.Strings(), splits: decodeSplits(r), fragment: decodeFragment(r),
	}
}

func (p *reply) encode(w *wire.Writer) {
	for _, v := range []int64{p.count, p.below, p.next, p.bytesRead} {
		w.Int64(v)
	}
	w.Bool(p.exchanged)
	w.Bytes(vector.BytesOf(p.decoded))
	p.batch.Encode(w)
	p.high.Encode(w)
	encodeParts(w, p.parts)
}

func decodeReply(r *wire.Reader) *reply {
	return &reply{
		count: r.Int64(), below: r.Int64(), next: r.Int64(), bytesRead: r.Int64(),
		exchanged: r.Bool(), decoded: vector.View[int64](r.Bytes()),
		batch: vector.DecodeBatch(r), high: vector.DecodeBatch(r), parts: decodeParts(r),
	}
}

func encodeParts(w *wire.Writer, parts []part) {
	w.Int(len(parts))
	for _, p := range parts {
		w.Int(p.partition)
		w.Int(p.rows)
		p.batch.Encode(w)
	}
}

func decodeParts(r *wire.Reader) (parts []part) {
	for range r.Count() {
		parts = append(parts, part{r.Int(), r.Int(), vector.DecodeBatch(r)})
	}
	return parts
}

// encodeSplits writes a file once for each run of its splits.
func encodeSplits(w *wire.Writer, splits []split) {
	w.Int(len(splits))
	var file *source.DataFile
	for _, s := range splits {
		w.Bool(s.file != file)
		if s.file != file {
			file = s.file
			encodeFile(w, file)
		}
		for _, v := range []int64{int64(s.chunk), s.rows.Start, s.rows.End, s.base} {
			w.Int64(v)
		}
		w.Bool(s.always)
	}
}

func decodeSplits(r *wire.Reader) (splits []split) {
	var file *source.DataFile
	for range r.Count() {
		if r.Bool() {
			file = decodeFile(r)
		}
		splits = append(splits, split{file, r.Int(), source.RowRange{Start: r.Int64(), End: r.Int64()}, r.Int64(), r.Bool()})
	}
	return splits
}

func encodeFile(w *wire.Writer, f *source.DataFile) {
	for _, v := range []string{f.Object.Store, f.Object.Location, f.Object.Name, f.Object.Version, f.Format} {
		w.String(v)
	}
	w.Int64(f.Size)
	w.Bytes(vector.BytesOf(f.ChunkRows))
	w.Int(len(f.Constants))
	for _, constant := range f.Constants {
		w.String(constant.Column)
		constant.Value.Encode(w)
	}
}

func decodeFile(r *wire.Reader) *source.DataFile {
	f := &source.DataFile{
		Object: source.Object{Store: r.Text(), Location: r.Text(), Name: r.Text(), Version: r.Text()},
		Format: r.Text(), Size: r.Int64(), ChunkRows: vector.View[int64](r.Bytes()),
	}
	for range r.Count() {
		f.Constants = append(f.Constants, source.Constant{Column: r.Text(), Value: vector.DecodeScalar(r)})
	}
	return f
}

func (f *fragment) encode(w *wire.Writer) {
	w.Int(len(f.columns))
	for _, column := range f.columns {
		w.Strings(column.Path)
		column.Type.Encode(w)
	}
	encodeExprs(w, f.filter)
	encodeExprs(w, f.outputs)
	w.Int(len(f.order))
	for _, key := range f.order {
		key.Expr.Encode(w)
		w.Bool(key.Descending)
		w.Bool(key.NullsLast)
	}
	w.Int(len(f.sets))
	for _, set := range f.sets {
		encodeExprs(w, set)
	}
	w.Int(len(f.calls))
	for _, call := range f.calls {
		w.Int(int(call.Function))
		w.Bool(call.Arg != nil)
		if call.Arg != nil {
			call.Arg.Encode(w)
		}
	}
}

func decodeFragment(r *wire.Reader) (f fragment) {
	for range r.Count() {
		f.columns = append(f.columns, scan.Column{Path: r.Strings(), Type: vector.DecodeType(r)})
	}
	f.filter, f.outputs = decodeExprs(r), decodeExprs(r)
	for range r.Count() {
		f.order = append(f.order, SortKey{expr.Decode(r), r.Bool(), r.Bool()})
	}
	for range r.Count() {
		f.sets = append(f.sets, decodeExprs(r))
	}
	for range r.Count() {
		call := Call{Function: Function(r.Int())}
		if r.Bool() {
			call.Arg = expr.Decode(r)
		}
		f.calls = append(f.calls, call)
	}
	return f
}

func encodeExprs(w *wire.Writer, exprs []*expr.Expr) {
	w.Int(len(exprs))
	for _, e := range exprs {
		e.Encode(w)
	}
}

func decodeExprs(r *wire.Reader) (exprs []*expr.Expr) {
	for range r.Count() {
		exprs = append(exprs, expr.Decode(r))
	}
	return exprs
}
