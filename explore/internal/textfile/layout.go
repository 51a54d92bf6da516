package textfile

import (
	"context"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

// listedRows is how many malformed rows of a file are kept. All are counted.
const listedRows = 1000

// layout is a run of records: how they are written, and how they divide into chunks.
type layout struct {
	content
	dialect Dialect
	start   int64
	chunks  []chunk
}

// chunk starts where the last one ends.
type chunk struct {
	end, rows int64
	// home is as in source.Layout. Only the coordinator knows it.
	home int
}

func (l *layout) startOf(chunk int) int64 {
	if chunk == 0 {
		return l.start
	}
	return l.chunks[chunk-1].end
}

func (l *layout) end() int64 { return l.startOf(len(l.chunks)) }

func (l *layout) encode(w *wire.Writer) {
	w.String(l.compression)
	w.String(l.encoding)
	w.Int64(l.window)
	l.dialect.Encode(w)
	w.Int64(l.start)
	w.Int(len(l.chunks))
	for _, c := range l.chunks {
		w.Int64(c.end)
		w.Int64(c.rows)
	}
}

func (f *format) decodeLayout(r *wire.Reader) layout {
	l := layout{content: content{r.Text(), r.Text(), r.Int64()}, dialect: f.syntax.DecodeDialect(r), start: r.Int64()}
	for range r.Count() {
		l.chunks = append(l.chunks, chunk{end: r.Int64(), rows: r.Int64()})
	}
	return l
}

type rejects struct {
	first []source.MalformedRow
	count int64
}

// add takes in later ones, whose lines are counted from a line of ours.
func (r *rejects) add(later rejects, line int64) {
	r.count += later.count
	for _, row := range later.first[:min(len(later.first), listedRows-len(r.first))] {
		row.Line += line
		r.first = append(r.first, row)
	}
}

// stretch is what a survey has found in a run of records. Its lines count from 0.
type stretch struct {
	layout
	lines   int64
	rejects rejects
	// failure is why it ends early, and tooLong a failure that needs its line.
	failure string
	tooLong bool
}

// take surveys the text that follows, and returns how much of it that has used.
func (s *stretch) take(ctx context.Context, p *Piece) (int, error) {
	dialect, err := s.dialect.Survey(ctx, p)
	if err != nil || p.Used == 0 {
		return 0, err
	}
	s.rejects.add(p.rejects, s.lines)
	s.dialect, s.lines = dialect, s.lines+int64(p.Lines)
	s.chunks = append(s.chunks, chunk{end: s.end() + int64(p.Used), rows: int64(p.Rows)})
	return p.Used, nil
}

// extend takes in the stretch that starts where this one ends.
func (s *stretch) extend(next *stretch) {
	s.rejects.add(next.rejects, s.lines)
	s.dialect, s.lines, s.chunks = s.dialect.Merge(next.dialect), s.lines+next.lines, append(s.chunks, next.chunks...)
}

func (s *stretch) encode(w *wire.Writer) {
	s.layout.encode(w)
	w.Int64(s.lines)
	w.String(s.failure)
	w.Bool(s.tooLong)
	w.Int64(s.rejects.count)
	w.Int(len(s.rejects.first))
	for _, row := range s.rejects.first {
		w.Int64(row.Line)
		w.String(row.Reason)
		w.String(row.Text)
	}
}

func (f *format) decodeStretch(r *wire.Reader) *stretch {
	s := &stretch{layout: f.decodeLayout(r), lines: r.Int64(), failure: r.Text(), tooLong: r.Bool(), rejects: rejects{count: r.Int64()}}
	for range r.Count() {
		s.rejects.first = append(s.rejects.first, source.MalformedRow{Line: r.Int64(), Reason: r.Text(), Text: r.Text()})
	}
	return s
}
