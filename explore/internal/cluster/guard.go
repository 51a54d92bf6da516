package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/sql"
	"lakeglass/internal/sqltext"
	"lakeglass/internal/tablename"
)

// Statement is a text that has been checked and respelled for Spark, and the values of its :names. A nil value is NULL.
type Statement struct {
	Text   string
	Values map[string]*string
}

// errRefused marks a statement that may not go to Spark as a read.
var errRefused = errors.New("refused")

// ownFunctions are those that only this package's statements call. Any other that the engine lacks could have an effect.
var ownFunctions = []string{"table_changes", "monotonically_increasing_id", "spark_partition_id", "raise_error"}

// newestOnly follows a DESCRIBE HISTORY in Delta's grammar, and not in ours.
const newestOnly = " LIMIT 1"

// CheckRead lets through one query, DESCRIBE or SHOW that our own parser takes, and that calls only known functions.
// Its strings become bound values. Nothing else is trusted: the text may come from any script that has the server's key.
func CheckRead(text string) (Statement, error) {
	suffix := ""
	if rest, cut := strings.CutSuffix(text, newestOnly); cut && strings.HasPrefix(text, "DESCRIBE HISTORY ") {
		text, suffix = rest, newestOnly
	}
	tree, err := sql.Parse(text)
	if err != nil {
		return Statement{}, fmt.Errorf("%w: %w", errRefused, err)
	}
	b := &binder{text: text, names: map[string]string{}, values: map[string]*string{}, literal: map[sql.Node]bool{}}
	b.functions = append(plan.FunctionNames(), ownFunctions...)
	switch tree.(type) {
	case *sql.Query, *sql.Describe, *sql.Show:
		sql.Walk(tree, b.visit)
	default:
		b.fault = errors.New("only a query, DESCRIBE or SHOW is a read")
	}
	if b.fault != nil {
		return Statement{}, fmt.Errorf("%w: %w", errRefused, b.fault)
	}
	return Statement{sql.Respell(text, tree.Place(), b.edits) + suffix, b.values}, nil
}

type binder struct {
	text      string
	functions []string
	edits     []sql.Edit
	// Equal strings share a name, so that Spark sees equal expressions as equal.
	names  map[string]string
	values map[string]*string
	// literal has the nodes in which Spark's grammar takes no parameter.
	literal    map[sql.Node]bool
	subqueries subqueries
	fault      error
}

// subqueries has the places of those that may be correlated, as far as a walk has come.
type subqueries []sql.Span

func (s *subqueries) note(node sql.Node) {
	switch n := node.(type) {
	case *sql.Subquery:
		*s = append(*s, n.Span)
	case *sql.Lateral:
		*s = append(*s, n.Relation.Place())
	}
}

// marker wraps a value's marker in a call if it lies in a subquery. Spark would otherwise
// take the subquery for resolved as soon as the value is bound, and miss that it is correlated.
func (s subqueries) marker(at sql.Node, marker string) string {
	if slices.ContainsFunc(s, func(span sql.Span) bool { return span.Start <= at.Place().Start && at.Place().End <= span.End }) {
		return "string(" + marker + ")"
	}
	return marker
}

func (b *binder) visit(node sql.Node) bool {
	b.subqueries.note(node)
	switch n := node.(type) {
	case *sql.CallProcedure:
		b.fault = errors.New("a CALL may change a table")
	case *sql.Parameter:
		b.fault = errors.New("a parameter has no value")
	case *sql.Call:
		b.call(n)
	case *sql.Show:
		b.literal[n.Like] = true
	case *sql.Version:
		b.literal[n.Value] = true
	case *sql.VariantPath:
		for _, step := range n.Steps {
			b.literal[step] = true
		}
	case *sql.Operation:
		if (n.Op == "like" || n.Op == "ilike") && len(n.Args) == 3 {
			b.literal[n.Args[2]] = true
		}
	case *sql.Literal:
		// A word such as YEAR may stand for a string too.
		if n.Kind == sql.String && !b.literal[n] && b.text[n.End-1] == '\'' {
			b.edits = append(b.edits, sql.Edit{Span: n.Span, Text: b.subqueries.marker(n, b.bind(n.Text))})
		}
	}
	return b.fault == nil
}

func (b *binder) call(c *sql.Call) {
	name := strings.ToLower(c.Name.Text)
	if !slices.Contains(b.functions, name) {
		b.fault = fmt.Errorf("the function %s is not one that is known only to read", c.Name.Text)
	}
	if extract := strings.EqualFold(b.text[c.Name.Start:c.Name.End], "extract"); len(c.Args) > 0 && (extract || name == "table_changes") {
		b.literal[c.Args[0]] = true
	}
}

func (b *binder) bind(value string) string {
	if !utf8.ValidString(value) {
		return "CAST(unhex(" + b.bind(fmt.Sprintf("%x", value)) + ") AS string)"
	}
	if b.names[value] == "" {
		name := "v" + strconv.Itoa(len(b.names))
		b.names[value], b.values[name] = name, &value
	}
	return ":" + b.names[value]
}

// Write is a checked statement that changes a table.
type Write struct {
	Statement
	Verb string
	// Table is its name in parts, as Spark has it. A CALL has none.
	Table []string
}

// codeFunctions run any code on the cluster, or hide the name of a function that does.
var codeFunctions = []string{"reflect", "try_reflect", "java_method", "identifier"}

// CheckWrite returns nil and no error for any statement that is not a write to Spark.
// Unless bare names are allowed, each table must be named in full: Spark would take a local table's name for one of its own.
func CheckWrite(text string, values map[string]*string, bareNames bool) (*Write, error) {
	tree, err := sql.ParseWrite(text)
	if tree == nil || tree.Target == nil {
		return nil, nil
	}
	target, named := tablename.OnSpark(partsOf(tree.Target)...)
	if !named {
		// The engine's own procedures are at most system.name.
		if target = partsOf(tree.Target); !bareNames || tree.Verb == "CALL" && len(target) < 3 {
			return nil, nil
		}
	}
	if err != nil {
		return nil, err
	} else if len(target) < 3 && !bareNames || len(target) == 0 {
		return nil, sql.ErrorAt(text, tree.Target.Span, "a table on Spark is named spark.catalog.schema.table")
	}
	w := &Write{Verb: tree.Verb, Statement: Statement{Values: map[string]*string{}}}
	if tree.Verb != "CALL" {
		w.Table = target
	}
	edits, common := []sql.Edit{{Span: tree.Target.Span, Text: sqltext.QuotePath(target...)}}, sql.CommonNames(tree.Parts)
	fail := func(at sql.Node, format string, args ...any) {
		if err == nil {
			err = sql.ErrorAt(text, at.Place(), fmt.Sprintf(format, args...))
		}
	}
	var inner subqueries
	for _, part := range tree.Parts {
		if tree.Verb == "UPDATE" || tree.Verb == "DELETE" || tree.Verb == "MERGE" {
			if q, ok := part.(*sql.Query); ok {
				inner = append(inner, q.Span)
			}
		}
		sql.Walk(part, func(node sql.Node) bool {
			inner.note(node)
			switch n := node.(type) {
			case *sql.Table:
				parts := partsOf(n.Name)
				if rest, _ := tablename.OnSpark(parts...); len(rest) < 3 && !bareNames && (len(parts) > 1 || !slices.Contains(common, strings.ToLower(parts[0]))) {
					fail(n.Name, "%s is not a table on Spark, and local tables are never uploaded; name it as spark.catalog.schema.table", strings.Join(parts, "."))
				}
			case *sql.Name:
				if rest, _ := tablename.OnSpark(partsOf(n)...); len(rest) >= 3 {
					edits = append(edits, sql.Edit{Span: n.Span, Text: sqltext.QuotePath(rest...)})
				}
			case *sql.Call:
				if slices.Contains(codeFunctions, strings.ToLower(n.Name.Text)) {
					fail(n.Name, "%s is never sent to Spark", n.Name.Text)
				}
			case *sql.Parameter:
				edits = append(edits, sql.Edit{Span: n.Span, Text: inner.marker(n, sql.Respell(text, n.Span, nil))})
				value, given := values[n.Name]
				if w.Values[n.Name] = value; !given {
					fail(n, "no value was given for the parameter :%s", n.Name)
				}
			}
			return true
		})
	}
	if err != nil {
		return nil, err
	}
	w.Text = sql.Respell(text, tree.Span, edits)
	return w, nil
}

func partsOf(name *sql.Name) []string {
	parts := make([]string, len(name.Parts))
	for i, part := range name.Parts {
		parts[i] = part.Text
	}
	return parts
}
