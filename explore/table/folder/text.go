package folder

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const (
	mostNotices   = 12
	mostMalformed = 1000
	// A head takes more memory than a footer, above all a compressed one.
	parallelHeads = 8
)

func (m *member) text() source.TextFile {
	if !edition.Full || m.file == nil || m.file.Layout == nil {
		return nil
	}
	return m.file.Layout.File
}

// survey reads the rest of the text files whose heads are known.
func (t *table) survey(ctx context.Context, opener source.TextOpener) error {
	files := make([]source.TextFile, len(t.members))
	err := pace.Parallel(ctx, len(t.members), parallelFooters, func(ctx context.Context, i int) (err error) {
		if m := t.members[i]; m.text() != nil {
			files[i], err = opener.Survey(ctx, m.file, t.wantedColumns)
		}
		return err
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.snapshot = nil; err != nil {
		return err
	}
	for i, file := range files {
		if file != nil {
			t.members[i].file.Describe(file)
		}
	}
	return nil
}

// expect keeps the latest statement's columns, since that is the one that someone is waiting for.
func (t *table) expect(columns []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = columns
}

func (t *table) wantedColumns() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.wanted
}

func (t *table) Reading() source.Reading {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.reading()
}

func (t *table) reading() (all source.Reading) {
	var said []string
	for _, m := range t.members[:t.merged] {
		if m.text() == nil {
			continue
		}
		one := m.text().Reading()
		if all.Settings == nil {
			all.Settings, all.Skipped = one.Settings, one.Skipped
		}
		all.Partial, all.MalformedRows = all.Partial || one.Partial, all.MalformedRows+one.MalformedRows
		for _, row := range one.Malformed[:min(len(one.Malformed), mostMalformed-len(all.Malformed))] {
			row.File = m.Object.Name
			all.Malformed = append(all.Malformed, row)
		}
		for _, notice := range one.Notices {
			if len(said) <= mostNotices && !slices.Contains(said, notice) {
				said, all.Notices = append(said, notice), append(all.Notices, m.Object.Name+": "+notice)
			}
		}
	}
	if len(said) > mostNotices {
		all.Notices[mostNotices] = t.name + ": there are more notices like these."
	}
	if all.Skipped && all.MalformedRows > 0 {
		first := all.Malformed[0]
		all.Notices = append(all.Notices, fmt.Sprintf("%s: malformed rows were left out, %d in all. The first is line %d, which %s.",
			first.File, all.MalformedRows, first.Line, first.Reason))
	}
	return all
}

// withText returns the union of all merged files. The columns of text files
// change as they are surveyed, so they are added anew each time.
func (t *table) withText() (*union, error) {
	u := t.union.clone()
	for _, m := range t.members[:t.merged] {
		if m.text() != nil {
			if err := u.add(m, m.text().Schema()); err != nil {
				return nil, err
			}
		}
	}
	for _, c := range u.columns {
		if c.Type.Kind == vector.Null && c.seen[0].text {
			c.Type = vector.Of(vector.String)
		}
	}
	return u, nil
}

// conform has a text file give, as they are spelled, the columns that other files have made text.
func (u *union) conform(file *source.DataFile) error {
	text := file.Layout.File
	for _, field := range text.Schema() {
		c := u.byName[field.Name]
		if c == nil || c.Type.Kind != vector.String || field.Type.Kind == vector.String || field.Type.Kind == vector.Null {
			continue
		}
		if text = text.AsText(field.Name); text == nil {
			return c.clash(sighting{t: field.Type, file: file.Object.Name})
		}
	}
	if text != file.Layout.File {
		file.Describe(text)
	}
	return nil
}

// cutAtHead leaves a snapshot only the rows that are known to be the table's first.
func cutAtHead(s *source.Snapshot) {
	last := slices.IndexFunc(s.Files, func(f *source.DataFile) bool { return f.Layout != nil && f.Layout.File.Reading().Partial })
	s.Partial, s.Totals = true, &source.Totals{Rows: source.Unknown, Bytes: s.Bytes()}
	s.Files, s.Unlisted = s.Files[:last+1], len(s.Files)-last-1
}
