package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	spelling "lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// plannedNames are the functions that the planner binds one by one.
var plannedNames = strings.Fields("struct rand random grouping grouping_id range")

// FunctionNames lists every function that a statement may call.
func FunctionNames() []string {
	return slices.Concat(aggregateNames, clockNames, generatorNames, plannedNames, expr.FunctionNames())
}

// showMore answers every SHOW that the page itself has no need of.
func (p *planner) showMore(s *sql.Show) *relation {
	switch s.What {
	case "COLUMNS":
		return showNames("col_name", s.Like, namesOf(p.table(&sql.Table{Span: s.In.Span, Name: s.In}).fields))
	case "FUNCTIONS":
		return showSorted("function", s.Like, FunctionNames())
	case "CATALOGS":
		if s.In != nil {
			p.fail(s.In, "only spark has catalogs in it, and that needs --spark")
		}
		return showSorted("catalog", s.Like, append(slices.DeleteFunc(p.catalog.Catalogs(), func(name string) bool { return name == "" }), homeCatalog))
	case "PARTITIONS":
		return p.showPartitions(s)
	case "TBLPROPERTIES":
		return p.showProperties(s)
	case "PROCEDURES":
		return p.showProcedures(s)
	case "CREATE":
		return p.showCreate(s.In)
	}
	return p.showSchemas(s)
}

func showNames(column string, pattern *sql.Literal, names []string) *relation {
	names = slices.DeleteFunc(names, func(name string) bool { return !matches(pattern, name) })
	return tabulate(names, func(name string) []cell { return []cell{{column, vector.StringOf(name)}} })
}

func showSorted(column string, pattern *sql.Literal, names []string) *relation {
	slices.Sort(names)
	return showNames(column, pattern, slices.Compact(names))
}

func (p *planner) showSchemas(s *sql.Show) *relation {
	var names []string
	if s.In == nil || isHome(s.In) {
		names = []string{homeSchema}
	}
	for _, i := range p.tablesIn(s.In) {
		if name := p.tables[i]; p.qualified(i) != "" {
			names = append(names, name[:max(strings.LastIndexByte(name, '.'), 0)])
		}
	}
	return showSorted("namespace", s.Like, names)
}

func (p *planner) showPartitions(s *sql.Show) *relation {
	name := p.tableName(s.In)
	snapshot := p.snapshotAt(name, nil, p.catalog.Snapshot)
	columns := detailOf(snapshot).Partitions
	if snapshot.Distant != nil {
		p.refuse(s, "SHOW PARTITIONS of a table on Spark")
	} else if len(columns) == 0 {
		p.fail(s.In, "%s is not partitioned", name)
	}
	paths, parts := make([]string, len(snapshot.Files)), make([]string, len(columns))
	for i, file := range snapshot.Files {
		for j, column := range columns {
			value := "__HIVE_DEFAULT_PARTITION__"
			if at := slices.IndexFunc(file.Constants, func(c source.Constant) bool { return c.Column == column }); at >= 0 && !file.Constants[at].Value.Null {
				value = spelling.Scalar(file.Constants[at].Value)
			}
			parts[j] = folderName(column) + "=" + folderName(value)
		}
		paths[i] = strings.Join(parts, "/")
	}
	return showSorted("partition", s.Like, paths)
}

// folderName escapes what Hive escapes in a partition's path.
func folderName(name string) string {
	var escaped []byte
	for _, c := range []byte(name) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// showProperties takes the statement's string as one exact key.
func (p *planner) showProperties(s *sql.Show) *relation {
	all := detailOf(p.snapshotAt(p.tableName(s.In), nil, p.catalog.Outline)).Properties
	shown := slices.DeleteFunc(slices.Clone(all), func(property source.Property) bool { return s.Like != nil && property.Name != s.Like.Text })
	return tabulate(shown, func(property source.Property) []cell {
		return []cell{{"key", vector.StringOf(property.Name)}, {"value", vector.StringOf(property.Value)}}
	})
}

func (p *planner) showProcedures(s *sql.Show) *relation {
	shown := slices.DeleteFunc(p.catalog.Procedures(""), func(procedure source.Procedure) bool { return !matches(s.Like, procedure.Name) })
	slices.SortStableFunc(shown, func(a, b source.Procedure) int { return cmp.Compare(a.Name, b.Name) })
	shown = slices.CompactFunc(shown, func(a, b source.Procedure) bool { return signature(a) == signature(b) })
	return tabulate(shown, func(procedure source.Procedure) []cell {
		return []cell{
			{"catalog", vector.StringOf(homeCatalog)}, {"namespace", listOf([]string{procedureSchema})}, {"schema", vector.StringOf(procedureSchema)},
			{"procedure_name", vector.StringOf(procedure.Name)}, {"signature", vector.StringOf(signature(procedure))}, {"description", stated(procedure.Doc)},
		}
	})
}

func (p *planner) showCreate(name *sql.Name) *relation {
	view := p.findView(name)
	if view == nil && p.findTable(name) >= 0 {
		p.fail(name, "SHOW CREATE is of a view; DESCRIBE EXTENDED gives a table's columns")
	} else if view == nil {
		p.noView(name)
	}
	statement := "CREATE VIEW "
	if view.Temporary {
		statement = "CREATE TEMPORARY VIEW "
	}
	statement += sqltext.QuoteName(view.Name)
	if columns := slices.Clone(view.Columns); columns != nil {
		for i, column := range columns {
			columns[i] = sqltext.QuoteName(column)
		}
		statement += " (" + strings.Join(columns, ", ") + ")"
	}
	return showNames("createtab_stmt", nil, []string{statement + " AS " + view.Text})
}
