package plan

import (
	"context"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	spelling "lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
	"lakeglass/internal/tablename"
)

// Cluster is what a statement may ask of Spark. Names are in parts, as Spark has them.
type Cluster interface {
	Preference() Preference
	// Open adds a table to the statement's Catalog, and returns its name there.
	Open(ctx context.Context, parts []string) (string, error)
	// List names the catalogs, a catalog's schemas or a schema's tables, as a SHOW of that kind does.
	List(ctx context.Context, what string, in []string) ([]string, error)
	// Opened names the tables that the user has opened.
	Opened() []string
	// Twin finds one of the Catalog's own tables on the cluster. Its error says why that is not the same table.
	Twin(ctx context.Context, name string, snapshot *source.Snapshot) (*source.Distant, error)
	// Fetch runs a query whose columns have these types.
	Fetch(ctx context.Context, query string, types []*vector.Type, emit func(*vector.Batch) error) error
}

// Preference says which queries run on the cluster.
type Preference uint8

const (
	// WhereNamed sends those whose tables are all the cluster's.
	WhereNamed Preference = iota
	// WherePossible sends every query that the cluster can answer, and takes an unknown name for one of its tables.
	WherePossible
	// Always fails a query that the cluster cannot answer.
	Always
)

// Place is where a statement's work is done.
type Place uint8

const (
	Here Place = iota
	OnCluster
	// OnBoth is for a statement that takes rows from the cluster, and ends here.
	OnBoth
)

// String is the word that stats use.
func (p Place) String() string {
	return [...]string{Here: "local", OnCluster: "spark", OnBoth: "both"}[p]
}

// clusterUse is what binding has found that a statement for the cluster must spell in another way.
type clusterUse struct {
	scans  map[*sql.Table]*scanNode
	views  map[*sql.Table]viewUse
	values map[sql.Node]*expr.Expr
	// stamps has the type of each timestamp that is cast to a string.
	stamps map[*sql.Cast]*vector.Type
	// consulted says that the statement names something on the cluster.
	consulted bool
	// finishesHere is set for a second binding, once it is known that the cluster cannot have the whole query.
	finishesHere bool
}

type viewUse struct {
	*View
	query *sql.Query
}

func note[K comparable, V any](notes *map[K]V, key K, value V) {
	if !edition.Full {
		return
	}
	if *notes == nil {
		*notes = map[K]V{}
	}
	(*notes)[key] = value
}

func (p *planner) prefersCluster() bool {
	return p.engine.Cluster != nil && p.engine.Cluster.Preference() == WherePossible
}

// needFullForCluster is all that the lean build knows of a cluster.
func needFullForCluster(name *sql.Name) {
	if first, _, _ := strings.Cut(name.Parts[0].Text, "."); strings.EqualFold(first, tablename.Spark) {
		needFull()
	}
}

// onCluster returns a name as the cluster has it, and whether it is meant for the cluster.
func (p *planner) onCluster(name *sql.Name) ([]string, bool) {
	parts, named := tablename.OnSpark(textsOf(name.Parts)...)
	if !named {
		return textsOf(name.Parts), p.prefersCluster()
	}
	return parts, p.engine.Cluster != nil
}

// clusterTable takes a name that nothing local has. It returns "" unless that is for the cluster.
func (p *planner) clusterTable(name *sql.Name) string {
	parts, ok := p.onCluster(name)
	if !ok || len(parts) == 0 {
		return ""
	}
	if len(parts) < 3 && !p.prefersCluster() {
		if len(p.tables) > 0 && len(parts) == 1 {
			return "" // more likely a file, misspelled
		}
		p.fail(name, "a table on Spark is named spark.catalog.schema.table; SHOW CATALOGS IN spark lists the catalogs")
	}
	opened, err := p.engine.Cluster.Open(p.ctx, parts)
	if p.ctx.Err() != nil {
		must(opened, err)
	}
	p.check(name, err)
	p.distant.consulted = true
	return opened
}

// showOnCluster returns nil unless the statement lists what the cluster has.
func (p *planner) showOnCluster(s *sql.Show) *relation {
	var in []string
	if s.In == nil && (!p.prefersCluster() || len(p.tables) > 0) {
		return nil
	} else if s.In != nil {
		var ok bool
		if in, ok = p.onCluster(s.In); !ok || isHome(s.In) && !p.prefersCluster() || p.hasTablesIn(s.In) {
			return nil
		}
	}
	what, column := s.What, "namespace"
	switch what {
	case "DATABASES", "NAMESPACES", "SCHEMAS":
		what = "SCHEMAS"
	case "CATALOGS":
		column = "catalog"
	case "TABLES", "VIEWS":
	default:
		return nil
	}
	names := must(p.engine.Cluster.List(p.ctx, what, in))
	p.distant.consulted = true
	if what == "SCHEMAS" || what == "CATALOGS" {
		return showSorted(column, s.Like, names)
	}
	namespace := strings.Join(in[min(1, max(len(in)-1, 0)):], ".")
	return tablesShown(s, mapped(names, func(name string) shownTable { return shownTable{namespace, name, false} }))
}

func (p *planner) hasTablesIn(namespace *sql.Name) bool {
	prefix := strings.ToLower(dottedName(namespace.Parts)) + "."
	return slices.ContainsFunc(slices.Concat(p.tables, p.catalog.Qualified()), func(name string) bool {
		return strings.HasPrefix(strings.ToLower(name), prefix)
	})
}

// place decides where a bound statement runs, and returns what is left to plan here: nil if the cluster has it all.
func (p *planner) place(statement sql.Statement, result *relation, plan *Plan) *relation {
	switch s := statement.(type) {
	case *sql.Describe, *sql.Show:
		if p.distant.consulted {
			plan.Place = OnCluster
		}
	case *sql.CallProcedure:
		if p.distant.consulted {
			plan.Place = OnBoth
		}
	case *sql.Query:
		if p.onClusterIfWanted(s, result, plan) {
			plan.Place = OnCluster
			return nil
		} else if p.distant.consulted {
			plan.Place = OnBoth
		}
		if p.readsCluster() && p.engine.Node.Shortcuts() {
			p.distant.finishesHere = true
			return p.query(s)
		}
	}
	return result
}

// spellValue writes a value for Spark, or returns false if Spark has no such type.
func spellValue(value vector.Scalar) (string, bool) {
	t := value.Type
	switch t.Kind {
	case vector.Null:
		return "NULL", true
	case vector.Uint8, vector.Uint16, vector.Uint32, vector.Uint64:
		t = vector.DecimalOf(20, 0)
	case vector.UUID, vector.Geometry, vector.Variant, vector.Interval, vector.List, vector.Map, vector.Struct:
		return "", false
	}
	if t.Precision > 38 || t.Kind == vector.Timestamp && t.Unit != vector.Micros {
		return "", false
	}
	text := "NULL"
	switch {
	case value.Null:
	case t.Kind == vector.String:
		return sqltext.QuoteText(string(value.Bytes)), true
	case t.Kind == vector.Binary:
		return "unhex(" + sqltext.QuoteText(spelling.Scalar(value)) + ")", true
	default:
		text = sqltext.QuoteText(spelling.Scalar(value))
	}
	return "CAST(" + text + " AS " + t.String() + ")", true
}
