package explore_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	pq "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

// record is a row of a ledger. Serial says which row it is, to the test alone unless the table tracks rows.
type record struct {
	Key     int64    `parquet:"key"`
	Amount  *float64 `parquet:"amount"`
	Status  string   `parquet:"status,dict"`
	Serial  int64    `parquet:"serial"`
	Version int64    `parquet:"version"`
	Change  string   `parquet:"_change_type"`
}

func (r record) values() string {
	amount := "NULL"
	if r.Amount != nil {
		amount = fmt.Sprint(*r.Amount)
	}
	return fmt.Sprintf("%d %s %s", r.Key, amount, r.Status)
}

var ledgerSchema = []vector.Field{
	{Name: "key", Type: vector.Of(vector.Int64)}, {Name: "amount", Type: vector.Of(vector.Float64)}, {Name: "status", Type: vector.Of(vector.String)},
}

type ledgerFile struct {
	*source.DataFile
	rows    []record
	deleted []uint64
}

func (f ledgerFile) live() (rows []record) {
	for i, row := range f.rows {
		if !slices.Contains(f.deleted, uint64(i)) {
			rows = append(rows, row)
		}
	}
	return rows
}

// ledger is a table with versions, of no real format, that writes its files as lakehouse writers do.
type ledger struct {
	source.Versioned
	t     *testing.T
	store *testenv.Store
	// A ledger with a feed writes change data files: in adjacent pairs, or else by kind.
	tracked, feed, adjacent bool
	mapping                 *source.Mapping

	versions [][]ledgerFile
	commits  []source.FileChanges
	serials  int64
}

func newLedger(t *testing.T) *ledger {
	return &ledger{t: t, store: &testenv.Store{Files: map[string][]byte{}}, mapping: &source.Mapping{RowID: "serial", RowVersion: "version"}}
}

func (*ledger) Name() string { return "ledger" }
func (*ledger) Close()       {}

func (*ledger) Marks(context.Context, source.Folder) bool { return true }

func (l *ledger) OpenFolder(context.Context, source.Folder, source.FileOpener) (source.Table, error) {
	return l, nil
}

func (l *ledger) Snapshot(ctx context.Context) (*source.Snapshot, error) {
	return l.At(ctx, source.Point{Version: int64(len(l.versions) - 1)})
}

func (l *ledger) At(_ context.Context, point source.Point) (*source.Snapshot, error) {
	s := &source.Snapshot{Schema: ledgerSchema, Detail: &source.Detail{Version: point.Version, TracksRows: l.tracked}}
	for _, file := range l.versions[point.Version] {
		s.Files = append(s.Files, file.DataFile)
	}
	return s, nil
}

func (*ledger) Readable(context.Context) (string, error) { return "version 0 can be read", nil }

func (l *ledger) Changes(_ context.Context, r source.ChangeRequest) (*source.ChangeLog, error) {
	commits := l.commits[r.From.Version:]
	if r.To != nil {
		commits = l.commits[r.From.Version : r.To.Version+1]
	}
	return &source.ChangeLog{Schema: ledgerSchema, Commits: commits, ID: fmt.Sprint(r.From.Version, len(commits)), TracksRows: l.tracked}, nil
}

func (l *ledger) open(s setup) *lab {
	session := explore.NewTestSession(s.options, s.knobs, l.store, parquet.New(), l)
	l.t.Cleanup(session.Close)
	if _, err := session.Open(l.t.Context(), "t", "t"); err != nil {
		l.t.Fatal(err)
	}
	return &lab{Session: session, t: l.t, store: l.store}
}

func (l *ledger) rowsAt(version int) (rows []record) {
	if version >= 0 {
		for _, file := range l.versions[version] {
			rows = append(rows, file.live()...)
		}
	}
	return rows
}

func (l *ledger) latest() []ledgerFile {
	if len(l.versions) == 0 {
		return nil
	}
	return l.versions[len(l.versions)-1]
}

func (l *ledger) write(rows []record) ledgerFile {
	name := fmt.Sprintf("t/%d.parquet", len(l.store.Files))
	l.store.Files[name] = labFile(l.t, rows, pq.MaxRowsPerRowGroup(int64(7+len(rows)/3)))
	file := &source.DataFile{
		Object: source.Object{Store: l.store.Name(), Location: name, Name: name}, Format: "parquet",
		Size: int64(len(l.store.Files[name])), Rows: int64(len(rows)), Mapping: l.mapping,
	}
	if l.tracked {
		file.Lineage = &source.Lineage{FirstRowID: math.MinInt32}
	}
	return ledgerFile{DataFile: file, rows: rows}
}

// commit makes some files the next version.
func (l *ledger) commit(files []ledgerFile, stated []record, moved bool) {
	version := int64(len(l.versions))
	only := func(these, those []ledgerFile) (list []*source.DataFile) {
		for _, file := range these {
			if !slices.ContainsFunc(those, func(other ledgerFile) bool { return other.DataFile == file.DataFile }) {
				list = append(list, file.DataFile)
			}
		}
		return list
	}
	c := source.FileChanges{Version: version, Time: time.Unix(version, 0), Added: only(files, l.latest()), Removed: only(l.latest(), files)}
	if moved {
		c.Moved.Added, c.Moved.Removed, c.Added, c.Removed = c.Added, c.Removed, nil, nil
	}
	if l.feed && len(stated) > 0 {
		if !l.adjacent {
			slices.SortStableFunc(stated, func(a, b record) int { return len(a.Change) - len(b.Change) })
		}
		c.Stated = []*source.DataFile{l.write(stated).DataFile}
		c.Stated[0].Lineage = nil
	}
	l.versions, l.commits = append(l.versions, files), append(l.commits, c)
}

// merge inserts rows, and asks edit of each row there is. It returns "update", having changed the row, "delete" or "".
// A touched file is rewritten, or else gets a deletion vector.
func (l *ledger) merge(inserts []record, rewrite bool, edit func(*record) string) {
	var files []ledgerFile
	var written, stated []record
	state := func(row record, change string) { row.Change = change; stated = append(stated, row) }
	for _, file := range l.latest() {
		deleted := slices.Clone(file.deleted)
		for i, row := range file.rows {
			if before := row; edit != nil && !slices.Contains(deleted, uint64(i)) {
				switch edit(&row) {
				case "":
					continue
				case "delete":
					state(before, "delete")
				default:
					row.Version = int64(len(l.versions))
					state(before, "update_preimage")
					state(row, "update_postimage")
					written = append(written, row)
				}
				deleted = append(deleted, uint64(i))
			}
		}
		if len(deleted) > len(file.deleted) {
			file = ledgerFile{new(*file.DataFile), file.rows, deleted}
			if file.Deletes = scan.NewRowSet(roaring64.BitmapOf(deleted...)); rewrite {
				written = append(written, file.live()...)
				continue
			}
		}
		files = append(files, file)
	}
	for _, row := range inserts {
		l.serials++
		row.Serial, row.Version = l.serials, int64(len(l.versions))
		if written = append(written, row); edit != nil {
			state(row, "insert")
		}
	}
	if len(written) > 0 {
		files = append(files, l.write(written))
	}
	l.commit(files, stated, false)
}

func (l *ledger) insert(rows ...record) { l.merge(rows, true, nil) }
func (l *ledger) restore(version int)   { l.commit(l.versions[version], nil, false) }

func (l *ledger) compact() {
	rows := l.rowsAt(len(l.versions) - 1)
	slices.Reverse(rows)
	l.commit([]ledgerFile{l.write(rows)}, nil, true)
}

func (l *ledger) setStatus(key int64, status string) {
	l.merge(nil, true, func(r *record) string {
		if r.Key != key {
			return ""
		}
		r.Status = status
		return "update"
	})
}
