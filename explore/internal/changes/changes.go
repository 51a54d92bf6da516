// Package changes turns the files that commits added and removed into the rows
// that they changed, for every kind of table. docs/changes.md has the rules.
//
// It never holds a row. It compares fingerprints, and its result is the same
// files again, cut down to the changed rows, for an ordinary scan to read.
package changes

import (
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Mode is how much of the raw feed is dropped.
type Mode uint8

const (
	None Mode = iota
	DropCarryovers
	NetChanges
)

// ModeNames has the name of each Mode in SQL.
var ModeNames = []string{"none", "dropCarryovers", "netChanges"}

// Options are those of a CHANGES query.
type Options struct {
	Mode           Mode
	ComputeUpdates bool
	// Key lists the columns, by their places in the log's schema, that identify a row.
	Key []int
}

var (
	bigint    = vector.Of(vector.Int64)
	timestamp = vector.TimestampOf(vector.Micros, true)

	changeType      = vector.Field{Name: source.ChangeType, Type: vector.Of(vector.String)}
	commitVersion   = vector.Field{Name: "_commit_version", Type: bigint}
	commitTimestamp = vector.Field{Name: "_commit_timestamp", Type: timestamp}
	updateID        = vector.Field{Name: "update_id", Type: bigint}
	updateVersion   = vector.Field{Name: "update_version", Type: bigint}
	updateOrder     = vector.Field{Name: "update_order", Type: bigint}
	changedColumns  = vector.Field{Name: "changed_columns", Type: vector.ListOf(vector.Of(vector.String))}

	// Columns follow the table's own. A scan reads them, and Metadata, as hidden columns.
	Columns = []vector.Field{changeType, commitVersion, commitTimestamp}
	// Metadata are the members that changes add to _metadata.
	Metadata = []vector.Field{updateID, updateVersion, changedColumns, updateOrder}
)

// feed is the changes of one range under one set of options.
type feed struct {
	Options
	table string
	log   *source.ChangeLog
	// tracked says that row ids identify the rows.
	tracked bool
	pieces  []piece
	// order is each version's place in the range, which its number need not tell.
	order map[int64]int64
}

// Scan returns the source of a CHANGES query, for the caller to give its columns.
func Scan(table string, log *source.ChangeLog, options Options) *exec.TableScan {
	f := &feed{Options: options, table: table, log: log, tracked: log.TracksRows && options.Key == nil && options.Mode != None}
	f.order = make(map[int64]int64, len(log.Commits))
	for i, commit := range log.Commits {
		f.order[commit.Version] = int64(i)
	}
	f.cut()
	remark := "no changes"
	if n := len(log.Commits); n > 0 {
		remark = fmt.Sprintf("changes of versions %d to %d, %s", log.Commits[0].Version, log.Commits[n-1].Version, ModeNames[f.Mode])
	}
	return &exec.TableScan{
		Name: table, Remark: remark, Select: f.selectFiles,
		Snapshot: &source.Snapshot{Schema: log.Schema, Files: f.distinctFiles()},
	}
}

// keyed reports whether rows have an identity apart from their values.
func (f *feed) keyed() bool { return f.tracked || f.Key != nil }

func (f *feed) selectFiles(ctx context.Context, s exec.Selection) ([]*source.DataFile, error) {
	if f.Mode == None {
		return f.files(&outcome{whole: slices.Repeat([]bool{true}, len(f.pieces))}, nil), nil
	}
	a := &analysis{feed: f, selection: s}
	if s.Shortcuts() {
		a.filter = f.identityFilter(s)
	}
	key := a.cacheKey()
	found, err := cached(s, key, "outcome", func() (*outcome, error) { return a.run(ctx) })
	if err != nil {
		return nil, err
	}
	var changed *columnLists
	if slices.ContainsFunc(s.Columns, func(c scan.Column) bool { return c.Hidden && c.Path[0] == changedColumns.Name }) {
		if changed, err = cached(s, key, "columns", func() (*columnLists, error) { return a.compareImages(ctx, found.pairs) }); err != nil {
			return nil, err
		}
	}
	if err := s.Memory.Reserve(2 * found.size()); err != nil {
		return nil, tooMany(err)
	}
	return f.files(found, changed), nil
}

func tooMany(err error) error {
	return fmt.Errorf("comparing the changed rows went %w; ask for fewer versions, use the mode none, or allow more memory", err)
}

// cached lets the several queries of one view share their work.
func cached[T interface{ size() int64 }](s exec.Selection, id, part string, compute func() (T, error)) (T, error) {
	key := memory.Key{File: id, Part: part}
	if value, ok := s.Cache().Get(key).(T); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		s.Cache().Put(key, value, value.size())
	}
	return value, err
}

// identityFilter returns the conditions that keep or drop all of a row's history
// together, so that the analysis may apply them first.
func (f *feed) identityFilter(s exec.Selection) (filter []*expr.Expr) {
	stated := slices.ContainsFunc(f.pieces, func(p piece) bool { return p.kind == asStated })
	varies := func(column int) bool {
		c := s.Columns[column]
		switch {
		case f.tracked:
			return !c.Hidden || c.Path[0] != scan.RowID
		case f.Key == nil:
			return c.Hidden || stated
		}
		return c.Hidden || !slices.Contains(f.Key, vector.FieldIndex(f.log.Schema, c.Path[0]))
	}
	for _, condition := range s.Filter {
		if !expr.CanFail(condition) && !slices.ContainsFunc(expr.Columns(condition), varies) {
			filter = append(filter, condition)
		}
	}
	return filter
}

func (a *analysis) cacheKey() string {
	w := &wire.Writer{Data: fmt.Appendf(nil, "changes\x00%q %q %v", a.table, a.log.ID, a.Options)}
	for _, condition := range a.filter {
		// Each query numbers its columns in its own way.
		expr.Replace(condition, func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.OpColumn {
				return nil
			}
			return expr.Column(0, fmt.Sprintf("%q", a.selection.Columns[e.Column].Path), e.Type)
		}).Encode(w)
	}
	return string(w.Data)
}
