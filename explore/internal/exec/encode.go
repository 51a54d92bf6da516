package exec

import (
	"time"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"

	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

func (q *request) encode(w *wire.Writer) {
	for _, v := range []int64{int64(q.op), q.pass, q.input, q.job, q.from, q.skip, q.take, q.bytes, int64(q.rate), q.number} {
		w.Int64(v)
	}
	w.Bool(q.reverse)
	w.Bool(q.last)
	w.Bytes(vector.BytesOf(q.positions))
	q.low.Encode(w)
	q.high.Encode(w)
	encodeParts(w, q.parts)
	w.Strings(q.files)
	encodeSplits(w, q.splits, q.columns)
	q.fragment.encode(w)
	w.Int(q.scatter.partitions)
	w.Int(q.scatter.bundle)
	encodeExprs(w, q.scatter.keys)
	q.scatter.bounds.Encode(w)
	w.Bytes(q.question)
	if w.Bool(q.build != nil); q.build != nil {
		q.build.encode(w)
	}
}

func decodeRequest(r *wire.Reader) *request {
	q := &request{
		op: operation(r.Int()), pass: r.Int64(), input: r.Int64(), job: r.Int64(),
		from: r.Int64(), skip: r.Int64(), take: r.Int64(), bytes: r.Int64(), rate: uint64(r.Int64()), number: r.Int64(),
		reverse: r.Bool(), last: r.Bool(), positions: vector.View[int64](r.Bytes()),
		low: vector.DecodeBatch(r), high: vector.DecodeBatch(r),
		parts: decodeParts(r), files: r.Strings(), splits: decodeSplits(r), fragment: decodeFragment(r),
		scatter: scatter{r.Int(), r.Int(), decodeExprs(r), vector.DecodeBatch(r)}, question: r.Bytes(),
	}
	if r.Bool() {
		q.build = decodeRequest(r)
	}
	return q
}

func (p *reply) encode(w *wire.Writer) {
	for _, v := range []int64{p.count, p.below, p.next, p.traffic.Read, p.traffic.Downloaded, p.traffic.Saved} {
		w.Int64(v)
	}
	w.Bool(p.exchanged)
	w.Bool(p.parked)
	encodeMarks(w, p.decoded)
	encodeMarks(w, p.described)
	p.footprint.Encode(w)
	p.batch.Encode(w)
	p.high.Encode(w)
	encodeParts(w, p.parts)
	w.Bytes(p.answer)
	w.Int(len(p.steps))
	for _, step := range p.steps {
		for _, v := range []int64{step.rows, step.passed, step.spilled, int64(step.elapsed)} {
			w.Int64(v)
		}
		w.Bytes(vector.BytesOf(step.residual))
		w.Bytes(vector.BytesOf(step.matched))
	}
	if w.Bool(p.build != nil); p.build != nil {
		p.build.encode(w)
	}
}

func decodeReply(r *wire.Reader) *reply {
	p := &reply{
		count: r.Int64(), below: r.Int64(), next: r.Int64(),
		traffic:   source.Traffic{Read: r.Int64(), Downloaded: r.Int64(), Saved: r.Int64()},
		exchanged: r.Bool(), parked: r.Bool(), decoded: decodeMarks(r), described: decodeMarks(r), footprint: source.DecodeFootprint(r),
		batch: vector.DecodeBatch(r), high: vector.DecodeBatch(r), parts: decodeParts(r), answer: r.Bytes(),
	}
	for range r.Count() {
		p.steps = append(p.steps, stepReport{
			r.Int64(), r.Int64(), r.Int64(), time.Duration(r.Int64()), vector.View[uint64](r.Bytes()), vector.View[uint64](r.Bytes()),
		})
	}
	if r.Bool() {
		p.build = decodeReply(r)
	}
	return p
}

func encodeMarks(w *wire.Writer, marks []chunkMark) {
	w.Int(len(marks))
	for _, mark := range marks {
		w.Int(mark.split)
		w.Int(mark.chunk)
	}
}

func decodeMarks(r *wire.Reader) (marks []chunkMark) {
	for range r.Count() {
		marks = append(marks, chunkMark{r.Int(), r.Int()})
	}
	return marks
}

func encodeParts(w *wire.Writer, parts []part) {
	w.Int(len(parts))
	for _, p := range parts {
		for _, v := range []int64{int64(p.partition), int64(p.node), int64(p.index), int64(p.rows), p.bytes, p.spilled} {
			w.Int64(v)
		}
		p.batch.Encode(w)
	}
}

func decodeParts(r *wire.Reader) (parts []part) {
	for range r.Count() {
		parts = append(parts, part{r.Int(), r.Int(), r.Int(), r.Int(), r.Int64(), r.Int64(), vector.DecodeBatch(r)})
	}
	return parts
}

func (f *fragment) encode(w *wire.Writer) {
	w.Int(len(f.columns))
	for _, column := range f.columns {
		w.Strings(column.Path)
		column.Type.Encode(w)
		w.Bool(column.Hidden)
	}
	encodeExprs(w, f.filter)
	encodeExprs(w, f.outputs)
	encodeOrder(w, f.order)
	w.Int(len(f.stages))
	for _, s := range f.stages {
		encodeExprs(w, s.inputs)
		s.operator.encode(w)
		encodeExprs(w, s.filter)
	}
	w.Int(len(f.sets))
	for _, set := range f.sets {
		encodeExprs(w, set)
	}
	w.Int(len(f.calls))
	for _, call := range f.calls {
		call.encode(w)
	}
}

func decodeFragment(r *wire.Reader) (f fragment) {
	for range r.Count() {
		f.columns = append(f.columns, scan.Column{Path: r.Strings(), Type: vector.DecodeType(r), Hidden: r.Bool()})
	}
	f.filter, f.outputs = decodeExprs(r), decodeExprs(r)
	f.order = decodeOrder(r)
	for range r.Count() {
		f.stages = append(f.stages, &stage{inputs: decodeExprs(r), operator: decodeOperator(r), filter: decodeExprs(r)})
	}
	for range r.Count() {
		f.sets = append(f.sets, decodeExprs(r))
	}
	for range r.Count() {
		f.calls = append(f.calls, decodeCall(r))
	}
	return f
}

func encodeOrder(w *wire.Writer, order []SortKey) {
	w.Int(len(order))
	for _, key := range order {
		key.Expr.Encode(w)
		w.Bool(key.Descending)
		w.Bool(key.NullsLast)
	}
}

func decodeOrder(r *wire.Reader) (order []SortKey) {
	for range r.Count() {
		order = append(order, SortKey{expr.Decode(r), r.Bool(), r.Bool()})
	}
	return order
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
