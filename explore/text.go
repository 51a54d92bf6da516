package explore

import (
	"context"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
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
