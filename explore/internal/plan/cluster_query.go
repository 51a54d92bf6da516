package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/internal/sqltext"
	"lakeglass/internal/tablename"
)

// Remote is a whole query for the cluster, with its tables' versions pinned.
type Remote struct {
	// Ordered gives the rows in an order that leaves no ties. Plain has the same number of rows, and may spare a sort.
	Ordered, Plain string
	// Rows is source.Unknown unless the text alone shows it.
	Rows int64
	// InFileOrder says that it only filters and projects a scan, so that each row stays in its partition.
	InFileOrder bool
	// Varies says that two runs may give different rows.
	Varies bool
}

// translation respells a bound query for the cluster.
type translation struct {
	*planner
	// twins allows local tables that the cluster can read too.
	twins bool
	// obstacle is why the cluster cannot run the query, or nil.
	obstacle error
	tables   int
	// shuffled says that some table's rows come in no fixed order.
	shuffled, varies bool
}

// onClusterIfWanted returns false if the query is to run here. Otherwise it completes the plan.
func (p *planner) onClusterIfWanted(q *sql.Query, result *relation, plan *Plan) bool {
	preference, named := p.engine.Cluster.Preference(), p.readsCluster()
	if preference == WhereNamed && !named {
		return false
	}
	t := &translation{planner: p, twins: preference == Always || !named}
	edits := t.edits(p.text, q, false)
	if t.obstacle != nil {
		if preference == Always {
			must(0, fmt.Errorf("this cannot run on Spark: %w", t.obstacle))
		} else if !named && t.tables > 0 {
			p.notice("This ran here and not on Spark: " + t.obstacle.Error() + ".")
		}
		return false
	}
	p.findShared(result.node)
	lowered := p.lower(result.node)
	remote := &Remote{Plain: sql.Respell(p.text, q.Span, edits), Rows: source.Unknown}
	remote.Ordered = remote.Plain
	_, scans := lowered.Source.(*exec.TableScan)
	_, counts := lowered.Source.(*exec.Series)
	_, lists := lowered.Source.(*exec.Values)
	switch {
	case lowered.Limit == 0:
		remote.Rows = 0
	case isOneRow(lowered):
		remote.Rows = 1
	case (scans && !t.shuffled || counts || lists) && len(lowered.Order) == 0:
		remote.InFileOrder = lowered.Limit == exec.NoLimit && lowered.Offset == 0
	default:
		if order := t.totalOrder(q, lowered, plan.Names); order != "" {
			remote.Ordered = sql.Respell(p.text, q.Span, append(edits, sql.Edit{Span: q.AfterOrder, Text: order}))
		}
	}
	remote.Varies = t.varies
	plan.Remote, plan.Query = remote, stageOver(p.fetched(remote.Ordered, lowered.Types()), plan.Names)
	return true
}

func (p *planner) readsCluster() bool {
	for _, n := range p.distant.scans {
		if n.table.Snapshot.Distant != nil {
			return true
		}
	}
	return false
}

func isOneRow(q *exec.Query) bool {
	aggregate, ok := q.Source.(*exec.Aggregate)
	return ok && len(aggregate.Sets[0]) == 0 && len(q.Filter) == 0 && q.Offset == 0
}

// totalOrder is what to add to a query's ORDER BY so that only equal rows tie. Spark breaks ties anew in each run, and each page is a run.
func (t *translation) totalOrder(q *sql.Query, lowered *exec.Query, names []string) string {
	var keys []string
	sorted := map[int]bool{}
	for _, key := range lowered.Order {
		i := slices.IndexFunc(lowered.Outputs, func(output *expr.Expr) bool {
			sortable, err := expr.SortKey(output)
			return err == nil && expr.Equal(sortable, key.Expr)
		})
		switch sorted[i] = true; {
		case q.OrderBy != nil:
		case i < 0:
			// A subquery sorts by what is not selected. Spark keeps that order, and any of ours would replace it.
			t.varies = true
			return ""
		default:
			keys = append(keys, strconv.Itoa(i+1)+direction(key))
		}
	}
	if t.ordersByAll(q) && len(lowered.Order) >= len(names) {
		return ""
	}
	index := indexNames(names)
	for i, output := range lowered.Outputs {
		switch {
		case sorted[i] && (q.OrderBy == nil || len(q.OrderBy) == len(lowered.Order)):
		case output.Type.Orderable():
			keys = append(keys, strconv.Itoa(i+1))
		case len(index.alike(names[i])) == 1:
			keys = append(keys, "CAST("+sqltext.QuoteName(names[i])+" AS string)")
		default:
			t.varies = true
		}
	}
	if keys == nil {
		return ""
	} else if q.OrderBy != nil {
		return ", " + strings.Join(keys, ", ")
	}
	return "ORDER BY " + strings.Join(keys, ", ")
}

func (p *planner) ordersByAll(q *sql.Query) bool {
	return len(q.OrderBy) == 1 && strings.EqualFold(p.written(q.OrderBy[0].Expr), "all")
}

func direction(key exec.SortKey) (text string) {
	if key.Descending {
		text = " DESC"
	}
	if key.NullsLast {
		return text + " NULLS LAST"
	}
	return text + " NULLS FIRST"
}

func (t *translation) block(format string, args ...any) {
	if t.obstacle == nil {
		t.obstacle = fmt.Errorf(format, args...)
	}
}

// respelling collects the edits to one text: the statement's, or a view's.
type respelling struct {
	*translation
	text string
	// An alias follows any other edit at the end of its expression.
	edits, aliases []sql.Edit
	// aliasAt is where the alias goes of a table that becomes a subquery. It is -1 if the table has one.
	aliasAt map[sql.Relation]int
	// withMetadata says that the text mentions _metadata, which a * over changes must then leave out.
	withMetadata bool
	starred      map[*sql.Table]bool
}

func (t *translation) edits(text string, root *sql.Query, nested bool) []sql.Edit {
	r := &respelling{translation: t, text: text, aliasAt: map[sql.Relation]int{}, starred: map[*sql.Table]bool{}}
	sql.Walk(root, func(node sql.Node) bool {
		if name, ok := node.(*sql.Name); ok && indexFold(textsOf(name.Parts), metadataColumn) >= 0 {
			r.withMetadata = true
		}
		return true
	})
	replaced := map[sql.Node]bool{}
	sql.Walk(root, func(node sql.Node) bool {
		if q, ok := node.(*sql.Query); ok {
			r.varies = r.varies || (q.Limit != nil || q.Offset != nil) && (nested || q != root)
			r.counts(replaced, q.Limit, q.Offset)
		} else if sample, ok := node.(*sql.Sample); ok {
			r.counts(replaced, sample.Seed)
			if _, parameter := sample.Amount.(*sql.Parameter); parameter {
				r.counts(replaced, sample.Amount)
			}
		}
		return !replaced[node] && r.visit(node)
	})
	return append(r.edits, r.aliases...)
}

func (r *respelling) replace(at sql.Node, text string) {
	r.edits = append(r.edits, sql.Edit{Span: at.Place(), Text: text})
}

func (r *respelling) insert(at int, text string) { r.replace(sql.Span{Start: at, End: at}, text) }

// counts writes out the numbers that Spark takes only as literals of type int.
func (r *respelling) counts(replaced map[sql.Node]bool, counts ...sql.Expr) {
	for _, count := range counts {
		if count != nil {
			r.replace(count, strconv.FormatInt(min(r.rowCount("LIMIT", count, 0), 1<<31-1), 10))
			replaced[count] = true
		}
	}
}

func (r *respelling) visit(node sql.Node) bool {
	switch n := node.(type) {
	case *sql.Describe, *sql.Show, *sql.CallProcedure:
		r.block("it has a DESCRIBE, SHOW or CALL inside it")
		return false
	case *sql.Aliased:
		r.aliasAt[n.Relation] = -1
	case *sql.Sample:
		if r.varies = true; r.aliasAt[n] == 0 {
			r.aliasAt[n] = n.End
		}
		r.aliasAt[n.Relation] = r.aliasAt[n]
	case *sql.Table:
		r.table(n)
		return false
	case *sql.Select:
		r.selection(n)
	case *sql.Star:
		r.qualifier(n.Qualifier, 0)
	case *sql.Name:
		r.qualifier(n.Parts, 1)
	case *sql.Cast:
		r.stampText(n)
	case *sql.Call:
		r.varies = r.varies || isRandom(strings.ToLower(n.Name.Text))
	}
	if value := r.distant.values[node]; value != nil {
		text, ok := spellValue(value.Value)
		if !ok {
			r.block("Spark takes no parameter of type %s", value.Type)
		}
		r.replace(node, text)
		return false
	}
	return true
}

// stampText gives a timestamp the text that it has in the grid, which a search must find.
func (r *respelling) stampText(cast *sql.Cast) {
	t := r.distant.stamps[cast]
	if t == nil {
		return
	}
	zone := "''"
	if t.UTC {
		zone = "'Z'"
	}
	r.insert(cast.Start, "concat(replace(")
	r.insert(cast.End, ", ' ', 'T'), "+zone+")")
}

// qualifier drops "spark" from the table's name in a column's. Some parts are the column's own.
func (r *respelling) qualifier(parts []sql.Identifier, own int) {
	if len(parts) <= own {
		return
	}
	first := parts[0]
	if rest, ok := tablename.OnSpark(first.Text); ok && len(rest) >= 3 {
		r.replace(first, sqltext.QuoteName(rest[len(rest)-1]))
	} else if ok && len(parts) >= 4+own {
		r.replace(sql.Span{Start: first.Start, End: parts[1].End}, sqltext.QuoteName(parts[1].Text))
	}
}

func (r *respelling) selection(s *sql.Select) {
	from := s.From
	if aliased, ok := from.(*sql.Aliased); ok {
		from = aliased.Relation
	}
	table, _ := from.(*sql.Table)
	hides := false
	if n := r.distant.scans[table]; n != nil && n.table.Snapshot.Distant != nil {
		r.starred[table], hides = true, r.withMetadata && n.table.Snapshot.Distant.ShowsMetadata
	}
	if table != nil && s.Items[0].Expr.Place() == table.Span {
		r.replace(sql.Span{Start: s.Start, End: table.Start}, "SELECT * FROM") // it was TABLE name
		if hides {
			r.block("it has TABLE with _metadata")
		}
		return
	}
	for _, item := range s.Items {
		switch e := item.Expr.(type) {
		case *sql.Star:
			if hides && len(e.Qualifier) == 0 || hides && r.isTableName(e.Qualifier, s.From) {
				r.hideMetadata(e)
			}
		case *sql.Name, *sql.Member:
		default:
			// An outer query may call the column by the name that it has here.
			if call, ok := e.(*sql.Call); !item.Alias.Given() && item.Columns == nil && (!ok || !isGenerator(call)) {
				r.aliases = append(r.aliases, sql.Edit{Span: item.AfterExpr, Text: "AS " + sqltext.QuoteName(oneLine(r.text, e))})
			}
		}
	}
}

func (r *respelling) isTableName(qualifier []sql.Identifier, from sql.Relation) bool {
	if aliased, ok := from.(*sql.Aliased); ok {
		return len(qualifier) == 1 && strings.EqualFold(qualifier[0].Text, aliased.Alias.Name.Text)
	}
	return (&relation{name: dottedName(from.(*sql.Table).Name.Parts)}).goesBy(qualifier)
}

func (r *respelling) hideMetadata(star *sql.Star) {
	if star.Except == nil {
		r.insert(star.End, "EXCEPT ("+metadataColumn+")")
	} else {
		r.insert(star.Except[0].Start, metadataColumn+",")
	}
}

func (r *respelling) table(t *sql.Table) {
	alias := t.Name.Parts[len(t.Name.Parts)-1].Text
	if view, ok := r.distant.views[t]; ok {
		query := "(" + sql.Respell(view.Text, view.query.Span, r.translation.edits(view.Text, view.query, true)) + ")"
		if view.Columns != nil {
			query = "(SELECT * FROM " + query + " AS v(" + strings.Join(mapped(view.Columns, sqltext.QuoteName), ", ") + "))"
		}
		r.replace(t, query)
		r.name(t, alias)
		return
	}
	n := r.distant.scans[t]
	if n == nil {
		return // it comes from WITH
	}
	r.tables++
	distant := n.table.Snapshot.Distant
	if distant == nil {
		if distant = r.twin(t, n.table); distant == nil {
			return
		}
	} else if parts, ok := tablename.OnSpark(n.table.Name); ok {
		alias = parts[len(parts)-1]
	}
	r.shuffled = r.shuffled || !distant.InFileOrder
	switch {
	case distant.ShowsMetadata && !r.withMetadata:
		r.replace(t, "(SELECT * EXCEPT ("+metadataColumn+") FROM "+distant.From+")")
	case distant.ShowsMetadata && !r.starred[t]:
		r.block("it joins changes and reads their _metadata")
	default:
		r.replace(t, distant.From)
	}
	if distant.ShowsMetadata || n.table.Snapshot.Distant == nil {
		r.name(t, alias)
	}
}

func (r *respelling) name(t *sql.Table, alias string) {
	if at := r.aliasAt[t]; at >= 0 {
		r.insert(max(at, t.End), "AS "+sqltext.QuoteName(alias))
	}
}

func (r *respelling) twin(t *sql.Table, table *exec.TableScan) *source.Distant {
	switch {
	case r.obstacle != nil:
	case !r.twins:
		r.block("%s is a local table", table.Name)
	case t.Changes != nil || r.withMetadata:
		r.block("the changes and the _metadata of a local table are read here")
	default:
		distant, err := r.engine.Cluster.Twin(r.ctx, table.Name, table.Snapshot)
		if must(0, r.ctx.Err()); err != nil {
			r.obstacle = err
		}
		return distant
	}
	return nil
}
