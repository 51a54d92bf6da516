package explore

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/wire"
)

// MalformedRow is a record of a text file that could not be read. Text is the start of it.
type MalformedRow struct {
	File         string
	Line         int64
	Reason, Text string
}

// Reading is how a table's text files are read.
type Reading struct {
	// Settings are the options that would ask for the same of the first file.
	Settings map[string]string
	// Malformed lists up to a thousand of the MalformedRows.
	Malformed     []MalformedRow
	MalformedRows int64
}

// Reading describes a table of CSV or JSON files, once it has read them all. For any other, it has no Settings.
func (s *Session) Reading(ctx context.Context, name string) (Reading, error) {
	t, err := s.table(name)
	if err == nil && t.reading().Partial {
		_, err = t.table.Snapshot(ctx)
	}
	if err != nil {
		return Reading{}, err
	}
	found := t.reading()
	reading := Reading{Settings: map[string]string{}, MalformedRows: found.MalformedRows}
	for _, setting := range found.Settings {
		reading.Settings[setting.Name] = setting.Value
	}
	for _, row := range found.Malformed {
		reading.Malformed = append(reading.Malformed, MalformedRow(row))
	}
	return reading, nil
}

func (t *openTable) reading() source.Reading {
	if textual, ok := t.table.(source.Textual); ok && edition.Full {
		return textual.Reading()
	}
	return source.Reading{}
}

const headNotice = "Only the start of the file was read, so the column types are those of its first rows."

// fitsHead reports whether a plan just asks for first rows, and the heads of its table's files have them.
func fitsHead(p *plan.Plan) bool {
	if p.Explain || p.Change != nil {
		return false
	}
	q := p.Query
	scan, ok := q.Source.(*exec.TableScan)
	if !ok || len(q.Filter) > 0 || len(q.Order) > 0 || q.Limit == exec.NoLimit {
		return false
	}
	return (&source.Snapshot{Files: scan.Snapshot.Files}).Rows()-q.Offset >= q.Limit
}

// readAs opens a table's files anew with other options. If they are refused, the table stays as it was.
func (p *pageServer) readAs(ctx context.Context, r *wire.Reader, reply *jsonWriter) error {
	if !edition.Full {
		return edition.ErrNeedsFull
	}
	s := p.session
	old, err := s.table(r.Text())
	if err != nil {
		return err
	}
	if len(old.reading().Settings) == 0 {
		return fmt.Errorf("%s is not made of text files, and has no options for reading them", old.name)
	}
	listing := old.listing
	listing.Options = source.Options{}
	// The sheet is what the table is, rather than how it is read.
	if sheet := old.listing.Options["sheet"]; sheet != "" {
		listing.Options["sheet"] = sheet
	}
	for pair := range slices.Chunk(r.Strings(), 2) {
		listing.Options[pair[0]] = pair[1]
	}
	t, err := s.load(ctx, old.name, listing)
	if err != nil {
		return err
	}
	s.mu.Lock()
	at := slices.Index(s.tables, old)
	if at >= 0 {
		s.tables[at] = t
	}
	s.mu.Unlock()
	if old.table.Close(); at < 0 {
		t.table.Close()
		return context.Canceled
	}
	p.announce(t, reply)
	return nil
}

func (w *jsonWriter) reading(t *openTable) *jsonWriter {
	reading := t.reading()
	if !edition.Full || len(reading.Settings) == 0 {
		return w
	}
	w.key("reading").begin().key("settings").raw("[")
	for _, setting := range reading.Settings {
		w.begin().text("name", setting.Name).text("value", setting.Value).end()
	}
	w.raw("]").key("options").begin()
	for _, name := range slices.Sorted(maps.Keys(t.listing.Options)) {
		w.data = append(text.AppendJSONString(w.separate().data, []byte(name)), ':')
		w.data = text.AppendJSONString(w.data, []byte(t.listing.Options[name]))
	}
	w.end().number("malformedRows", reading.MalformedRows).key("malformed").raw("[")
	for _, row := range reading.Malformed {
		w.begin().text("file", row.File).number("line", row.Line).text("reason", row.Reason).text("text", row.Text).end()
	}
	return w.raw("]").end()
}
