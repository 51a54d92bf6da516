package plan

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// noFiles keeps the planner from taking a cluster's table for one without rows. It never runs: fragment replaces the scan.
func noFiles(context.Context, exec.Selection) ([]*source.DataFile, error) {
	return nil, errors.New("internal error: a table on Spark has no files")
}

// fragment has the cluster scan a table for a plan that finishes here. All that it sends comes from the
// statement's text: filters that a join derives from its other side stay here, since they are a local file's values.
func (p *planner) fragment(table *exec.TableScan, filter []*expr.Expr, limit int64) *exec.Values {
	columns := mapped(table.Columns, spellColumn)
	var conditions []string
	for _, condition := range filter {
		if text, ok := spellCondition(condition, columns); ok && (p.engine.Node == nil || p.engine.Node.Shortcuts()) {
			conditions = append(conditions, text)
		}
	}
	query := "SELECT " + listOr(columns, "TRUE") + " FROM " + table.Snapshot.Distant.From
	if conditions != nil {
		query += " WHERE " + strings.Join(conditions, " AND ")
	}
	if len(filter) == 0 && limit > 0 && limit < 1<<31 {
		query += " LIMIT " + strconv.FormatInt(limit, 10)
	}
	return p.fetched(query, table.Types())
}

func (p *planner) fetched(query string, types []*vector.Type) *exec.Values {
	cluster := p.engine.Cluster
	return &exec.Values{Batch: vector.NewBatch(types), Label: query, Fetch: func(ctx context.Context, emit func(*vector.Batch) error) error {
		return cluster.Fetch(ctx, query, types, emit)
	}}
}

func spellColumn(column scan.Column) string {
	if column.Hidden && !strings.HasPrefix(column.Path[0], "_") {
		return sqltext.QuotePath(metadataColumn, column.Path[0])
	}
	return sqltext.QuotePath(column.Path...)
}

// These mean the same on both sides for every input, and cannot fail.
var (
	pushedOperators = []string{"=", "<>", "<", "<=", ">", ">=", "<=>", "and", "or", "like"}
	pushedFunctions = []string{"not", "isnull", "isnotnull", "contains", "startswith", "endswith", "coalesce", "length", "year", "month"}
)

// spellCondition returns false for a condition that is left to this engine, which applies the others again too.
func spellCondition(e *expr.Expr, columns []string) (string, bool) {
	switch e.Op {
	case expr.OpColumn:
		return columns[e.Column], true
	case expr.OpLiteral:
		return spellValue(e.Value)
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		var ok bool
		if args[i], ok = spellCondition(arg, columns); !ok {
			return "", false
		}
	}
	switch {
	case e.Name == "in":
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))", true
	case slices.Contains(pushedOperators, e.Name) && (e.Name != "like" || len(args) == 2 && e.Args[1].Op == expr.OpLiteral):
		return "(" + strings.Join(args, " "+strings.ToUpper(e.Name)+" ") + ")", true
	case slices.Contains(pushedFunctions, e.Name):
		return "(" + e.Name + "(" + strings.Join(args, ", ") + "))", true
	case e.Name == "cast" && !expr.CanFail(e) && e.Args[0].Type.IsNumeric() && e.Type.IsNumeric() && !e.Type.IsUnsigned() && e.Type.Precision <= 38:
		return "CAST(" + args[0] + " AS " + e.Type.String() + ")", true
	}
	return "", false
}

// pushedDown has the cluster answer a subquery that groups, joins or ranks only its tables, since that may leave few of their rows.
func (p *planner) pushedDown(q *sql.Query, local *relation) *relation {
	// Inside a scope it may use the columns of a query around it.
	if len(p.scopes) > 0 {
		return local
	}
	common, closed, reduces := sql.CommonNames([]sql.Node{q}), true, false
	sql.Walk(q, func(node sql.Node) bool {
		switch n := node.(type) {
		case *sql.Table:
			_, isView := p.distant.views[n]
			closed = closed && (isView || p.distant.scans[n] != nil || slices.Contains(common, strings.ToLower(dottedName(n.Name.Parts))))
		case *sql.Select:
			reduces = reduces || n.Distinct || n.GroupBy != nil || n.Qualify != nil
		case *sql.Call:
			reduces = reduces || slices.Contains(aggregateNames, strings.ToLower(n.Name.Text))
		case *sql.Join:
			reduces = reduces || n.Kind != "CROSS"
		}
		return true
	})
	t := &translation{planner: p}
	edits := t.edits(p.text, q, false)
	schema := slices.Clone(local.fields)
	var ordinals []string
	for i, field := range schema {
		if len(local.names().alike(field.Name)) > 1 {
			schema[i].Name += " " + strconv.Itoa(i+1)
		}
		if field.Type.Orderable() {
			ordinals = append(ordinals, strconv.Itoa(i+1))
		}
	}
	if cuts := q.Limit != nil || q.Offset != nil; cuts || q.OrderBy != nil {
		// The statement may use it twice, and must then get the same rows. An order without a limit is one that Spark may drop.
		if reduces = cuts && q.OrderBy != nil && len(ordinals) == len(schema); reduces && !p.ordersByAll(q) {
			edits = append(edits, sql.Edit{Span: q.AfterOrder, Text: ", " + strings.Join(ordinals, ", ")})
		}
	}
	if !closed || !reduces || t.obstacle != nil || t.varies || t.tables == 0 {
		return local
	}
	from := "(" + sql.Respell(p.text, q.Span, edits) + ") AS q(" + strings.Join(mapped(namesOf(schema), sqltext.QuoteName), ", ") + ")"
	table := &exec.TableScan{Select: noFiles, Snapshot: &source.Snapshot{
		Schema: schema, Distant: &source.Distant{From: from}, Totals: &source.Totals{Rows: source.Unknown},
	}}
	project := &projectNode{input: p.scanOf(table, nil, rowMetadata(false)).node}
	for i, field := range local.fields {
		project.outputs = append(project.outputs, expr.Column(i, field.Name, field.Type))
	}
	return &relation{node: project, fields: local.fields}
}
