package plan

import (
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/sql"
	"lakeglass/internal/tablename"
)

// Views, and tables that come from no other catalog, are at home in this catalog and schema.
const (
	homeCatalog = "lakeglass"
	homeSchema  = "default"
)

// homeCatalogs has Spark's name too, so that a statement written for a cluster runs here.
var homeCatalogs = []string{homeCatalog, "spark_catalog"}

// lessHome drops the home catalog and schema, or the schema alone, from the start of a name.
func lessHome(parts []sql.Identifier) []sql.Identifier {
	rest := parts
	if indexFold(homeCatalogs, rest[0].Text) >= 0 {
		rest = rest[1:]
	}
	if len(rest) > 1 && strings.EqualFold(rest[0].Text, homeSchema) {
		return rest[1:]
	}
	return parts
}

// findTable returns a table's place in the catalog, or -1. A table is named after its file, so its own name may have dots in it.
func (p *planner) findTable(name *sql.Name) int {
	written, own := sql.Identifier{Span: name.Span, Text: dottedName(name.Parts)}, indexNames(p.tables)
	i := p.resolve(own, written)
	if i < 0 && written.Text != "" {
		i = p.resolve(indexNames(p.catalog.Qualified()), written)
	}
	if i < 0 {
		written.Text = dottedName(lessHome(name.Parts))
		if i = p.resolve(own, written); i >= 0 && p.qualified(i) != "" {
			return -1
		}
	}
	return i
}

// qualified is empty for a table at home.
func (p *planner) qualified(table int) string {
	if all := p.catalog.Qualified(); table < len(all) {
		return all[table]
	}
	return ""
}

// tableName returns the name as the catalog spells it.
func (p *planner) tableName(name *sql.Name) string {
	i, view := p.findTable(name), p.findView(name)
	switch {
	case i < 0 && view != nil:
		p.fail(name, "%s is a view, and this needs a table", view.Name)
	case i < 0:
		if !edition.Full {
			needFullForCluster(name)
		} else if distant := p.clusterTable(name); distant != "" {
			return distant
		}
		p.noTable(name)
	case view != nil:
		p.notice("The table " + p.tables[i] + " hides the view of that name.")
	}
	return p.tables[i]
}

func (p *planner) noTable(name *sql.Name) {
	known := slices.Sorted(slices.Values(slices.Concat(p.tables, p.viewNames())))
	for _, common := range p.common {
		known = append(known, common.name)
	}
	text := dottedName(lessHome(name.Parts))
	hint := sql.DidYouMean(text, known)
	if i := slices.IndexFunc(known, func(full string) bool { return strings.HasSuffix(strings.ToLower(full), "."+strings.ToLower(text)) }); i >= 0 {
		hint = sql.DidYouMean(known[i], known[i:i+1])
	}
	switch {
	case hint != "":
	case edition.Full && len(name.Parts) == 4 && strings.EqualFold(name.Parts[0].Text, tablename.Spark):
		hint = "; the tables of a cluster need --spark"
	case len(p.tables) == 0:
		hint = "; none is open"
	case len(known) <= 5:
		hint = "; the tables are: " + strings.Join(known, ", ")
	default:
		hint = "; SHOW TABLES lists them"
	}
	p.fail(name, "no table %q%s", dottedName(name.Parts), hint)
}

// isHome reports whether a name is that of the home catalog or schema.
func isHome(namespace *sql.Name) bool {
	parts := namespace.Parts
	return len(parts) == 1 && indexFold(homeCatalogs, parts[0].Text) >= 0 || len(lessHome(append(slices.Clip(parts), sql.Identifier{}))) == 1
}

// tablesIn returns the places of the tables in a catalog, share or schema, or of all for nil.
func (p *planner) tablesIn(namespace *sql.Name) (places []int) {
	home := namespace != nil && isHome(namespace)
	under := func(name string) bool {
		return strings.HasPrefix(strings.ToLower(name), strings.ToLower(dottedName(namespace.Parts))+".")
	}
	for i, name := range p.tables {
		if qualified := p.qualified(i); namespace == nil || home && qualified == "" || under(name) || under(qualified) {
			places = append(places, i)
		}
	}
	if places == nil && namespace != nil && !home {
		p.fail(namespace, "no catalog, share or schema %q has a table", dottedName(namespace.Parts))
	}
	return places
}
