package plan

import (
	"context"
	"slices"
	"strconv"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

const metadataColumn = "_metadata"

func (p *planner) table(t *sql.Table) *relation {
	if common := p.commonTable(t); common != nil {
		return common
	}
	r := p.catalogTable(t)
	if n, ok := r.node.(*scanNode); edition.Full && ok {
		if note(&p.distant.scans, t, n); n.table.Snapshot.Distant != nil {
			n.table.Select = noFiles
		}
	}
	// Columns may be qualified by any end of the name as it was written.
	if written := dottedName(t.Name.Parts); len(written) > len(r.name) {
		r.name = written
	}
	return r
}

func (p *planner) catalogTable(t *sql.Table) *relation {
	if view := p.visibleView(t.Name); view != nil {
		return p.expand(t, view)
	}
	name := p.tableName(t.Name)
	if t.Changes != nil {
		return p.changes(name, t.Changes)
	}
	snapshot := p.snapshotAt(name, t.AsOf, p.catalog.Outline)
	table := &exec.TableScan{Name: name, Snapshot: snapshot}
	if snapshot.Detail != nil && snapshot.Detail.Version != source.Unknown {
		table.Remark = "version " + strconv.FormatInt(snapshot.Detail.Version, 10)
	}
	return p.scanOf(table, nil, rowMetadata(snapshot.Detail != nil && snapshot.Detail.TracksRows))
}

// commonTable returns nil unless WITH defines the name.
func (p *planner) commonTable(t *sql.Table) *relation {
	written := sql.Identifier{Text: dottedName(t.Name.Parts)}
	for _, common := range slices.Backward(p.common) {
		if !common.isCalled(written) {
			continue
		}
		if t.AsOf != nil || t.Changes != nil {
			p.fail(t, "%s comes from WITH, so it has no versions", common.name)
		}
		return common
	}
	return nil
}

// must passes on an error that is the table's and not the statement's.
func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

func (p *planner) notice(notices ...string) {
	for _, notice := range notices {
		if !slices.Contains(p.notices, notice) {
			p.notices = append(p.notices, notice)
		}
	}
}

func (p *planner) versioned(at sql.Node, name string) source.Versioned {
	table := p.catalog.Versioned(name)
	if table == nil {
		p.fail(at, "%s has no versions: it is plain files, without a log", name)
	}
	return table
}

func (p *planner) snapshotAt(name string, asOf *sql.Version, latest func(context.Context, string) (*source.Snapshot, error)) (snapshot *source.Snapshot) {
	if asOf == nil {
		snapshot = must(latest(p.ctx, name))
	} else {
		table := p.versioned(asOf, name)
		snapshot = must(table.At(p.ctx, p.point(table, asOf)))
	}
	p.notice(snapshot.Notices...)
	return snapshot
}

func (p *planner) point(table source.Versioned, v *sql.Version) source.Point {
	point := source.Point{ByTime: v.Timestamp, Exclusive: v.Exclusive}
	if v.Timestamp {
		e := p.constantClause("a timestamp").bind(v.Value)
		if kind := e.Type.Kind; kind == vector.String || kind == vector.Date || kind == vector.Timestamp {
			if micros := p.evaluate(v.Value, p.cast(v.Value, e, instant)); !micros.Null {
				point.Time = time.UnixMicro(micros.Int).UTC()
				return point
			}
		}
		p.fail(v.Value, "expected a timestamp, such as '2026-01-01 09:00:00'")
	}
	e := p.constantClause("a version").bind(v.Value)
	if _, named := table.(source.Branching); named && (e.Type.Kind == vector.String || e.Type.Kind == vector.Decimal) {
		if point.Ref = string(p.evaluate(v.Value, p.cast(v.Value, e, varchar)).Bytes); point.Ref != "" {
			return point
		}
	}
	if e.Type.IsInteger() || e.Type.Kind == vector.String {
		if number, err := expr.Cast(e, bigint, true); err == nil {
			if version := p.evaluate(v.Value, number); !version.Null {
				point.Version = version.Int
				return point
			}
		}
	}
	p.fail(v.Value, "expected a version's number")
	return point
}

func rowMetadata(tracked bool) []vector.Field {
	fields := []vector.Field{{Name: scan.FilePath, Type: varchar}, {Name: scan.RowIndex, Type: bigint}}
	if tracked {
		fields = append(fields, vector.Field{Name: scan.RowID, Type: bigint}, vector.Field{Name: scan.RowVersion, Type: bigint})
	}
	return fields
}

// scanOf returns a table's own columns, then some that the engine adds, and then _metadata.
func (p *planner) scanOf(table *exec.TableScan, added, metadata []vector.Field) *relation {
	schema := table.Snapshot.Schema
	table.Columns = scan.ColumnsOf(schema)
	for _, field := range slices.Concat(added, metadata) {
		table.Columns = append(table.Columns, scan.HiddenColumn(field))
	}
	r := &relation{name: table.Name, fields: slices.Concat(schema, added)}
	for _, field := range added {
		for _, i := range r.names().alike(field.Name) {
			if i < len(schema) {
				r.fields[i].Name, r.index = r.unusedName(schema[i].Name), nil
				p.notice("The column " + schema[i].Name + " of " + table.Name + " is called " + r.fields[i].Name + " here, since changes add one of that name.")
			}
		}
	}
	r.metadata = &vector.Field{Name: r.unusedName(metadataColumn), Type: vector.StructOf(metadata...)}
	r.node = &scanNode{table, namesOf(r.fields)}
	return r
}

// unusedName puts underscores before a name until no column has it, as Spark does for _metadata.
func (r *relation) unusedName(name string) string {
	for r.names().alike(name) != nil {
		name = "_" + name
	}
	return name
}

// lowerScan gathers the columns that follow the named ones into a struct.
func (p *planner) lowerScan(n *scanNode) *exec.Query {
	table, names := *n.table, slices.Clone(n.names)
	for _, column := range table.Columns[len(n.names):] {
		names = append(names, column.Path[0])
	}
	q := stageOver(&table, names)
	var members []*expr.Expr
	for _, column := range q.Outputs[len(n.names):] {
		members = append(members, expr.Literal(vector.StringOf(column.Name)), column)
	}
	q.Outputs = append(q.Outputs[:len(n.names)], p.call(p.everywhere(), "named_struct", members...))
	return q
}
