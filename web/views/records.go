package views

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// unknown is a count or a version that is NULL.
const unknown int64 = -1

func (c Cell) number() int64 {
	n, err := strconv.ParseInt(c.Text, 10, 64)
	if c.Null || err != nil {
		return unknown
	}
	return n
}

// A record is a row by column name, for statements whose names are fixed. NULLs are left out.
type record map[string]string

type property struct{ name, value string }

func (r record) text(name string) string   { return r[name] }
func (r record) flag(name string) bool     { return r[name] == "true" }
func (r record) number(name string) int64  { return Cell{Text: r[name]}.number() }
func (r record) list(name string) []string { return listOf(r[name]) }

func (r record) properties(name string) []property {
	var values map[string]string
	// The engine's maps are JSON, so only NULL fails.
	_ = json.Unmarshal([]byte(r[name]), &values)
	var sorted []property
	for _, key := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, property{key, values[key]})
	}
	return sorted
}

// listOf reads an array of strings. NULL gives none.
func listOf(text string) (items []string) {
	_ = json.Unmarshal([]byte(text), &items)
	return items
}

func (r *request) records(statement string) ([]record, error) {
	result, err := r.ask(statement)
	return each(result.Rows, func(row []Cell) record {
		named := record{}
		for i, cell := range row {
			if !cell.Null {
				named[result.Columns[i].Name] = cell.Text
			}
		}
		return named
	}), err
}

// record is for a statement that always gives one row.
func (r *request) record(statement string) (record, error) {
	records, err := r.records(statement)
	if err != nil {
		return nil, err
	}
	if len(records) != 1 {
		return nil, fmt.Errorf("%s gave %d rows instead of one", statement, len(records))
	}
	return records[0], nil
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
