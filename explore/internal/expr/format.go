package expr

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// maxShown is how many characters of a value an error message quotes.
const maxShown = 80

// String returns e as SQL, without the casts that were inserted for it.
func (e *Expr) String() string { return e.sql(math.MaxInt32) }

func (e *Expr) sql(limit int64) string {
	w := sqlWriter{limit: limit}
	w.expr(e, 0)
	return w.String()
}

// How tightly operators bind.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsComparison
	bindsBitOr
	bindsBitXor
	bindsBitAnd
	bindsSum
	bindsProduct
	bindsPrefix
	bindsPostfix
)

func binding(name string) int {
	switch name {
	case "or":
		return bindsOr
	case "and":
		return bindsAnd
	case "not":
		return bindsNot
	case "=", "<>", "<", "<=", ">", ">=", "<=>", "in", "like", "ilike", "rlike", "isnull", "isnotnull":
		return bindsComparison
	case "|":
		return bindsBitOr
	case "^":
		return bindsBitXor
	case "&":
		return bindsBitAnd
	case "+", "-":
		return bindsSum
	case "*", "/", "%", "div":
		return bindsProduct
	case "negative", "~":
		return bindsPrefix
	}
	return bindsPostfix
}

type sqlWriter struct {
	strings.Builder
	limit int64
}

func (w *sqlWriter) put(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// expr writes e, in parentheses if it binds less tightly than its place needs.
func (w *sqlWriter) expr(e *Expr, needed int) {
	switch {
	case e.Op == OpColumn || e.Op == OpParameter:
		w.put(e.Name)
	case e.Op == OpLiteral:
		w.value(e.Value, needed)
	case e.implicit:
		w.expr(e.Args[0], needed)
	case binding(e.Name) < needed:
		w.put("(")
		w.call(e)
		w.put(")")
	default:
		w.call(e)
	}
}

func (w *sqlWriter) list(open string, args []*Expr, end string) {
	w.put(open)
	for i, arg := range args {
		if i > 0 {
			w.put(", ")
		}
		w.expr(arg, 0)
	}
	w.put(end)
}

func (w *sqlWriter) call(e *Expr) {
	level, args, keyword := binding(e.Name), e.Args, strings.ToUpper(e.Name)
	if e.lambda != nil {
		w.list(e.Name+"(", args[:e.member], ", ")
		w.list("(", e.lambda.Args[:len(e.lambda.Args)-1], ") -> ")
		w.list("", []*Expr{e.body()}, ")")
		return
	}
	switch e.Name {
	case "not", "negative", "~":
		w.put(map[string]string{"not": "NOT ", "negative": "-", "~": "~"}[e.Name])
		w.expr(args[0], level+1)
	case "isnull":
		w.expr(args[0], level+1)
		w.put(" IS NULL")
	case "isnotnull":
		w.expr(args[0], level+1)
		w.put(" IS NOT NULL")
	case "in":
		w.expr(args[0], level+1)
		w.list(" IN (", args[1:], ")")
	case "cast", "try_cast", "variant_cast", "try_variant_cast":
		w.list(strings.Replace(keyword, "VARIANT_", "", 1)+"(", args, " AS "+e.Type.String()+")")
	case "subscript":
		w.expr(args[0], level)
		w.list("[", args[1:], "]")
	case "member":
		parent := args[0].Type
		for parent.Kind != vector.Struct {
			parent = parent.Element()
		}
		w.expr(args[0], level)
		w.put(".", parent.Fields[e.member].Name)
	case "case":
		w.put("CASE")
		for ; len(args) > 1; args = args[2:] {
			w.list(" WHEN ", args[:1], " THEN ")
			w.expr(args[1], 0)
		}
		w.list(" ELSE ", args, " END")
	default:
		if level == bindsPostfix {
			w.list(e.Name+"(", args, ")")
			return
		}
		if level == bindsComparison {
			w.expr(args[0], level+1)
		} else {
			w.expr(args[0], level)
		}
		for _, arg := range args[1:] {
			w.put(" ", keyword, " ")
			if w.expr(arg, level+1); level == bindsComparison {
				keyword = "ESCAPE"
			}
		}
	}
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// abridged has the first characters of a value's text, and more if it has. The whole could take seconds to write.
func abridged(s vector.Scalar, chars int64) vector.Scalar {
	if kind := s.Type.Kind; kind == vector.String || kind == vector.Binary {
		s.Bytes = s.Bytes[:min(int64(len(s.Bytes)), utf8.UTFMax*(chars+1))]
	} else if kind == vector.List || kind == vector.Map {
		s.Items = s.Items[:min(int64(len(s.Items)), chars)]
	}
	s.Items = slices.Clone(s.Items)
	for i, item := range s.Items {
		if item.Type != nil {
			s.Items[i] = abridged(item, chars)
		}
	}
	return s
}

func (w *sqlWriter) value(s vector.Scalar, needed int) {
	if s.Null {
		w.put("NULL")
		return
	}
	formatted := []byte(text.Scalar(abridged(s, w.limit)))
	shown := string(formatted[:skipChars(formatted, w.limit)])
	if len(shown) < len(formatted) {
		shown += "..."
	}
	quoted := "'" + quoteEscapes.Replace(shown) + "'"
	switch t := s.Type; {
	case t.Kind == vector.String:
		w.put(quoted)
	case t.Kind == vector.Binary:
		w.put("X", quoted)
	case isTemporal(t) || t.Kind == vector.Time:
		keyword, _, _ := strings.Cut(t.String(), "(")
		w.put(strings.ToUpper(keyword), " ", quoted)
	case t.Kind >= vector.UUID && t.Kind <= vector.Variant || math.IsNaN(s.Float) || math.IsInf(s.Float, 0):
		w.put("CAST(", quoted, " AS ", t.String(), ")")
	case needed > bindsPrefix && strings.HasPrefix(shown, "-"):
		w.put("(", shown, ")")
	default:
		w.put(shown)
	}
}
