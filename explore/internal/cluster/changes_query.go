package cluster

import (
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// changeQuery spells for Spark what package changes does to files: it drops the rows that cancel, and links the two images of each update.
type changeQuery struct {
	*rawChanges
	first int64
	// asItIs is the mode none, and net the mode netChanges.
	asItIs, net bool
	// Images are linked by key, or else, if linksStated is set, as the feed wrote them.
	key         []int
	linksStated bool
}

// exactJSON keeps the digits that to_json drops by default.
const exactJSON = `map('timestampFormat', 'G yyyy-MM-dd HH:mm:ss.SSSSSS', 'timestampNTZFormat', 'G yyyy-MM-dd HH:mm:ss.SSSSSS')`

func over(query, items string) string { return "SELECT *, " + items + " FROM (" + query + ")" }

// scope is what a window over one commit, or else over the whole range, is partitioned by.
func scope(wholeRange bool, by string) string {
	if wholeRange {
		return "PARTITION BY " + by
	}
	return "PARTITION BY version, " + by
}

func (q changeQuery) text() string {
	// Values are compared as JSON, which every type has, and in which NaN equals NaN and -0.0 is not 0.0.
	cells := eachColumn(q.schema, func(i int, _ vector.Field) string {
		return fmt.Sprintf("to_json(named_struct('v', c%d), %s)", i, exactJSON)
	})
	rows := over(q.query, "array("+cells+") AS cells, if(kind IN ('insert', 'update_postimage'), 1, -1) AS sign, startswith(kind, 'update') AS image")
	rows = q.paired(rows)
	if !q.asItIs {
		// An update that the feed states is one even if it changed no value.
		rows = cancelled(rows, scope(false, "cells, image"), "image")
	}
	if q.net {
		rows = cancelled(rows, scope(true, "cells"), "FALSE")
	}
	return q.output(q.linked(rows))
}

// eachKey lists a form with the place of each key column in it.
func (q changeQuery) eachKey(form string) string {
	items := make([]string, len(q.key))
	for i, column := range q.key {
		items[i] = fmt.Sprintf(form, column)
	}
	return strings.Join(items, ", ")
}

// paired adds a column in which the images of one update are equal.
func (q changeQuery) paired(rows string) string {
	if q.key != nil {
		return over(rows, "array("+q.eachKey("cells[%d]")+") AS pair")
	} else if !q.linksStated {
		return over(rows, "array(version, place) AS pair")
	}
	// A feed does not say which images belong together. They do if a commit has just two, or if all of its images lie two by two.
	rows = over(rows, "if(image, place - if(sign = 1, 1, 0), -2 - place) AS neighbours")
	rows = over(rows, "count(*) OVER (PARTITION BY version, neighbours) AS together")
	rows = over(rows, "count_if(image) OVER (PARTITION BY version) AS images, min(if(image, together, 2)) OVER (PARTITION BY version) AS fewest")
	return over(rows, "array(version, CASE WHEN image AND images = 2 THEN -1 WHEN fewest = 2 THEN neighbours ELSE -2 - place END) AS pair")
}

// cancelled drops the comings and goings of equal rows that offset each other, unless they are spared. The earliest goings remain, or the latest comings.
func cancelled(rows, equal, spared string) string {
	rows = over(rows, "sum(sign) OVER ("+equal+") AS balance, row_number() OVER ("+equal+", sign ORDER BY sign * version DESC) AS copy")
	return "SELECT * EXCEPT (balance, copy) FROM (" + rows + ") WHERE " + spared + " OR copy <= sign * balance"
}

// linked gives each row what it needs of its partner.
func (q changeQuery) linked(rows string) string {
	// Changes are listed by the key, or else by the first column that can be sorted.
	lead := "0"
	if i := slices.IndexFunc(q.schema, func(f vector.Field) bool { return f.Type.Orderable() }); q.key != nil && q.schema[q.key[0]].Type.Orderable() {
		lead = fmt.Sprintf("c%d", q.key[0])
	} else if i >= 0 {
		lead = fmt.Sprintf("c%d", i)
	}
	window := " OVER (" + scope(q.net, "pair") + ") AS "
	rows = over(rows, strings.Join([]string{
		"count_if(sign = 1)" + window + "comings", "count_if(sign = -1)" + window + "goings",
		"max(if(sign = 1, cells, NULL))" + window + "new_cells", "max(if(sign = -1, cells, NULL))" + window + "old_cells",
		"max(named_struct('sign', sign, 'version', version, 'value', " + lead + "))" + window + "later",
	}, ", "))
	rows = over(rows, "comings = 1 AND goings = 1 AS linked")
	if q.key != nil {
		values := q.eachKey("coalesce(CAST(c%d AS string), 'NULL')")
		message := "concat('the key is not unique: more than one changed row has ', concat_ws(', ', " + values + "), '; choose a key that identifies one row, or none')"
		rows += " WHERE if(comings > 1 OR goings > 1, raise_error(" + message + ") IS NULL, TRUE)"
	}
	return rows
}

func (q changeQuery) output(rows string) string {
	unlinked := "kind"
	if q.net || q.key != nil {
		unlinked = "if(sign = 1, 'insert', 'delete')"
	}
	names := eachColumn(q.schema, func(_ int, field vector.Field) string { return sqltext.QuoteText(field.Name) })
	order := fmt.Sprintf("later.version - %d", q.first)
	return "SELECT " + eachColumn(q.schema, func(i int, field vector.Field) string {
		return fmt.Sprintf("c%d AS %s", i, sqltext.QuoteName(field.Name))
	}) +
		", CASE WHEN NOT linked THEN " + unlinked + " WHEN sign = 1 THEN 'update_postimage' ELSE 'update_preimage' END AS _change_type" +
		", version AS _commit_version, made AS _commit_timestamp, named_struct(" +
		"'update_id', (" + order + ") * 4294967296 + dense_rank() OVER (PARTITION BY later.version ORDER BY later.value, new_cells, old_cells, pair)" +
		", 'update_version', later.version" +
		", 'changed_columns', if(linked, filter(array(" + names + "), (name, i) -> old_cells[i] <> new_cells[i]), NULL)" +
		", 'update_order', " + order + ") AS _metadata FROM (" + rows + ")"
}
