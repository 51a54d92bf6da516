package plan

import (
	"cmp"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

func (p *planner) show(s *sql.Show) *relation {
	if edition.Full {
		if shown := p.showOnCluster(s); shown != nil {
			return shown
		}
	} else if s.In != nil {
		needFullForCluster(s.In)
	}
	if s.What == "TABLES" || s.What == "VIEWS" {
		return p.showTables(s)
	}
	needFull()
	return p.showMore(s)
}

type shownTable struct {
	namespace, name string
	temporary       bool
}

// showTables lists the views too, as Spark does, where only what outlasts a session has a namespace.
func (p *planner) showTables(s *sql.Show) *relation {
	var shown []shownTable
	if tables := p.tablesIn(s.In); s.What == "TABLES" {
		for _, i := range tables {
			shown = append(shown, shownTable{"", p.tables[i], true})
		}
		if edition.Full && p.engine.Cluster != nil && s.In == nil {
			for _, name := range p.engine.Cluster.Opened() {
				shown = append(shown, shownTable{"", name, false})
			}
		}
	}
	for _, view := range p.views {
		if s.In != nil && !isHome(s.In) || s.What == "TABLES" && indexFold(p.tables, view.Name) >= 0 {
			continue
		}
		if shown = append(shown, shownTable{homeSchema, view.Name, view.Temporary}); view.Temporary {
			shown[len(shown)-1].namespace = ""
		}
	}
	return tablesShown(s, shown)
}

func tablesShown(s *sql.Show, shown []shownTable) *relation {
	column := "tableName"
	if s.What == "VIEWS" {
		column = "viewName"
	}
	shown = slices.DeleteFunc(shown, func(t shownTable) bool { return !matches(s.Like, t.name) })
	slices.SortFunc(shown, func(a, b shownTable) int { return cmp.Compare(a.name, b.name) })
	return tabulate(shown, func(t shownTable) []cell {
		return []cell{{"namespace", vector.StringOf(t.namespace)}, {column, vector.StringOf(t.name)}, {"isTemporary", vector.BooleanOf(t.temporary)}}
	})
}

// matches applies the pattern of a SHOW, which ignores case. As in Spark, * is any text and | parts alternatives. So is %, as in LIKE.
func matches(pattern *sql.Literal, name string) bool {
	if pattern == nil {
		return true
	}
	return slices.ContainsFunc(strings.Split(strings.ToLower(strings.TrimSpace(pattern.Text)), "|"), func(alternative string) bool {
		pieces := strings.Split(strings.ReplaceAll(alternative, "%", "*"), "*")
		rest, ok := strings.CutPrefix(strings.ToLower(name), pieces[0])
		if len(pieces) == 1 {
			return ok && rest == ""
		}
		for i := 1; ok && i < len(pieces)-1; i++ {
			_, rest, ok = strings.Cut(rest, pieces[i])
		}
		return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
	})
}
