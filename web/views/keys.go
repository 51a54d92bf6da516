package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lakeglass/internal/sqltext"
)

const (
	// keySample keeps a suggestion's cost the same for a table of any size.
	// The engine checks a key against the changed rows when it is used.
	keySample     = 10_000
	keyCandidates = 24
)

// A keyPicker chooses the columns by which a row is known from one version to the next.
type keyPicker struct {
	columns []Column
	chosen  []string
	tracked bool
	// own is the key that the table declares. It is chosen if there are no row ids, and nothing else is.
	own []string
	// unique has the columns without repeats or NULLs in the sample, likeliest first.
	unique  []string
	sampled bool
}

// choose reads the parameter "key", which may be repeated or hold a list.
func (k *keyPicker) choose(values []string) error {
	for _, value := range values {
		names := []string{value}
		if findColumn(k.columns, value) < 0 {
			names = slices.DeleteFunc(sqltext.SplitNames(value), func(name string) bool { return name == "" })
		}
		for _, name := range names {
			at := findColumn(k.columns, name)
			if at < 0 {
				return badRequest("the key names %q, which is not a column of this table", name)
			}
			if name = k.columns[at].Name; !slices.Contains(k.chosen, name) {
				k.chosen = append(k.chosen, name)
			}
		}
	}
	if k.tracked || slices.ContainsFunc(k.own, func(name string) bool { return findColumn(k.columns, name) < 0 }) {
		k.own = nil
	}
	if len(k.chosen) == 0 {
		k.chosen = k.own
	}
	return nil
}

// suggestKeys leaves no suggestion if the version cannot be read, as the changes may still be.
func (r *request) suggestKeys(k *keyPicker, version int64) {
	candidates := slices.DeleteFunc(slices.Clone(k.columns), func(c Column) bool { return keyRank(c) == 0 })
	slices.SortStableFunc(candidates, func(a, b Column) int { return cmp.Compare(keyRank(b), keyRank(a)) })
	candidates = candidates[:min(len(candidates), keyCandidates)]
	if len(candidates) == 0 {
		return
	}
	names := each(candidates, func(c Column) string { return sqltext.QuoteName(c.Name) })
	result, err := r.ask(fmt.Sprintf("SELECT count(*), count(DISTINCT %s) FROM (SELECT %s FROM %s LIMIT %d)",
		strings.Join(names, "), count(DISTINCT "), strings.Join(names, ", "), r.asOf(version), keySample))
	if err != nil {
		return
	}
	rows, distinct := result.Rows[0][0].number(), result.Rows[0][1:]
	k.sampled = rows == keySample
	for i, c := range candidates {
		if rows > 0 && distinct[i].number() == rows {
			k.unique = append(k.unique, c.Name)
		}
	}
}

// keyRank is how much a column looks like a key. Measurements are 0: they are often unique, but by chance.
func keyRank(c Column) int {
	base, name := c.baseType(), strings.ToLower(c.Name)
	exact := c.isInteger() || base == "string" || base == "uuid" || base == "binary" || base == "decimal" && strings.HasSuffix(c.Type, ",0)")
	switch {
	case base == "date" || strings.HasPrefix(base, "timestamp"):
		return 1
	case !exact:
		return 0
	case slices.Contains([]string{"id", "key", "pk", "uuid"}, name):
		return 4
	case strings.HasSuffix(name, "_id") || strings.HasSuffix(c.Name, "Id") || strings.HasSuffix(c.Name, "ID") || strings.HasSuffix(name, "key"):
		return 3
	default:
		return 2
	}
}

func (k keyPicker) summary() string {
	switch {
	case len(k.chosen) > 0:
		return strings.Join(k.chosen, ", ")
	case k.tracked:
		return "Row id"
	default:
		return "No key"
	}
}

// offered puts the suggestions first.
func (k keyPicker) offered() []string {
	names := slices.Clone(k.unique)
	for _, c := range k.columns {
		if !slices.Contains(k.unique, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (k keyPicker) evidence() string {
	return "unique" + either(k.sampled, " in the first "+grouped(keySample)+" rows", "")
}
