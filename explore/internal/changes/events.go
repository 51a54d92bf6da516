package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// event is one row of a piece, as fingerprints.
type event struct {
	// identity stands for the row's id or key or, without either, its values.
	// Unless changes are net, it also stands for the commit.
	identity vector.Digest
	// content stands for its values, or for its row version where rows are tracked.
	content vector.Digest
	place   int64 // the position, and then two bits of kind
}

func (e event) position() position { return position(e.place >> 2) }
func (e event) kind() kind         { return kind(e.place & 3) }

func compareEvents(a, b event) int {
	switch {
	case a.identity.A != b.identity.A:
		return cmp.Compare(a.identity.A, b.identity.A)
	case a.identity.B != b.identity.B:
		return cmp.Compare(a.identity.B, b.identity.B)
	}
	return cmp.Compare(a.place, b.place)
}

// reading builds a query over some files.
type reading struct{ exec.TableScan }

func (f *feed) reading(files []*source.DataFile) *reading {
	return &reading{exec.TableScan{Name: f.table, Snapshot: &source.Snapshot{Schema: f.log.Schema, Files: files}}}
}

func (r *reading) column(c scan.Column) *expr.Expr {
	r.Columns = append(r.Columns, c)
	return expr.Column(len(r.Columns)-1, c.Path[0], c.Type)
}

func (r *reading) hidden(field vector.Field) *expr.Expr { return r.column(scan.HiddenColumn(field)) }

func (r *reading) all() (columns []*expr.Expr) {
	for _, c := range scan.ColumnsOf(r.Snapshot.Schema) {
		columns = append(columns, r.column(c))
	}
	return columns
}

func (r *reading) query(filter []*expr.Expr, outputs ...*expr.Expr) *exec.Query {
	return &exec.Query{Pipeline: exec.Pipeline{Source: &r.TableScan, Filter: filter}, Limit: exec.NoLimit, Outputs: outputs}
}

// identity returns the row id or the key among all the columns.
func (f *feed) identity(r *reading, all []*expr.Expr) (identity []*expr.Expr) {
	if f.tracked {
		return []*expr.Expr{r.hidden(vector.Field{Name: scan.RowID, Type: bigint})}
	}
	for _, column := range f.Key {
		identity = append(identity, all[column])
	}
	return identity
}

// read hands visit the events of the pieces that do not remain whole, by position. It may change them.
func (a *analysis) read(ctx context.Context, visit func([]event) error) error {
	var files []*source.DataFile
	stated := false
	for i, p := range a.pieces {
		if !a.found.whole[i] {
			files, stated = append(files, a.noted(i, p.kind)), stated || p.kind == asStated
		}
	}
	r := a.reading(files)
	r.Columns = slices.Clone(a.selection.Columns)
	content := r.all()
	identity := a.identity(r, content)
	if a.tracked {
		content = []*expr.Expr{r.hidden(vector.Field{Name: scan.RowVersion, Type: bigint})}
	}
	outputs := []*expr.Expr{r.hidden(updateID), expr.Fingerprint(seed, content...)}
	identityAt := len(outputs) - 1
	if a.keyed() {
		outputs, identityAt = append(outputs, expr.Fingerprint(seed, identity...)), len(outputs)
	}
	if stated {
		outputs = append(outputs, r.hidden(changeType))
	}
	events := make([]event, 0, scan.BlockRows)
	return a.selection.Run(ctx, r.query(a.filter, outputs...), func(batch *vector.Batch) (err error) {
		contents, identities := vector.Values[vector.Digest](batch.Columns[1]), vector.Values[vector.Digest](batch.Columns[identityAt])
		for row, at := range vector.Values[int64](batch.Columns[0]) {
			p := &a.pieces[position(at).piece()]
			e, k := event{identity: identities[row], content: contents[row]}, p.kind
			if a.Mode != NetChanges {
				e.identity = e.identity.WithWord(uint64(p.commit.Version))
			}
			if k == asStated {
				if k, err = statedKind(p, batch.Columns[len(outputs)-1], row); err != nil {
					return err
				}
			}
			e.place = at<<2 | int64(k)
			if events = append(events, e); len(events) == cap(events) || row == batch.Len-1 {
				if err := cmp.Or(visit(events), pace.Check(ctx)); err != nil {
					return err
				}
				events = events[:0]
			}
		}
		return nil
	})
}

func statedKind(p *piece, names *vector.Vector, row int) (kind, error) {
	if names.IsNull(row) {
		return 0, fmt.Errorf("%s: a row of this change data file has no %s", p.file.Object.Name, source.ChangeType)
	}
	for k, name := range kindNames {
		if string(names.Bytes(row)) == name {
			return kind(k), nil
		}
	}
	return 0, fmt.Errorf("%s: %q is no known %s", p.file.Object.Name, names.Bytes(row), source.ChangeType)
}
