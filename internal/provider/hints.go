package provider

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/deltalog"
	"lakeglass/internal/sharewire"
)

// hinted applies a query's JSON predicate to partition values, or else its limit. It keeps any file that it is unsure of.
func hinted(files []deltalog.File, q sharewire.Query, m *deltalog.Metadata) []deltalog.File {
	var predicate sharewire.Predicate
	if json.Unmarshal([]byte(q.JSONPredicateHints), &predicate) == nil && !isMapped(m) {
		return slices.DeleteFunc(slices.Clone(files), func(f deltalog.File) bool { return !mayMatch(predicate, f.PartitionValues) })
	}
	if q.LimitHint == nil || q.JSONPredicateHints != "" || len(q.PredicateHints) > 0 {
		return files
	}
	wanted := *q.LimitHint
	for i, f := range files {
		if wanted <= 0 {
			return files[:i]
		}
		var stats struct {
			Rows int64 `json:"numRecords"`
		}
		if json.Unmarshal([]byte(f.Stats), &stats) == nil && f.DeletionVector != nil {
			stats.Rows -= f.DeletionVector.Cardinality
		}
		wanted -= max(stats.Rows, 0)
	}
	return files
}

var comparisons = map[string][]int{
	"equal": {0}, "lessThan": {-1}, "lessThanOrEqual": {-1, 0}, "greaterThan": {1}, "greaterThanOrEqual": {0, 1},
}

func mayMatch(p sharewire.Predicate, values map[string]*string) bool {
	fails := func(child sharewire.Predicate) bool { return !mayMatch(child, values) }
	switch {
	case p.Op == "and":
		return !slices.ContainsFunc(p.Children, fails)
	case p.Op == "or" && len(p.Children) > 0:
		return slices.ContainsFunc(p.Children, func(child sharewire.Predicate) bool { return !fails(child) })
	case comparisons[p.Op] == nil || len(p.Children) != 2 || p.Children[0].Op != "column" || p.Children[1].Op != "literal":
		return true
	}
	value, isPartition := values[p.Children[0].Name]
	if !isPartition {
		return true
	} else if value == nil || *value == "" {
		return false
	}
	order, comparable := compare(*value, p.Children[1].Value, p.Children[0].ValueType)
	return !comparable || slices.Contains(comparisons[p.Op], order)
}

func compare(a, b, valueType string) (order int, ok bool) {
	switch valueType {
	case "string":
		return strings.Compare(a, b), true
	case "int", "long":
		x, xErr := strconv.ParseInt(a, 10, 64)
		y, yErr := strconv.ParseInt(b, 10, 64)
		return cmp.Compare(x, y), xErr == nil && yErr == nil
	case "date":
		x, xErr := time.Parse(time.DateOnly, a)
		y, yErr := time.Parse(time.DateOnly, b)
		return x.Compare(y), xErr == nil && yErr == nil
	}
	return 0, false
}

func isMapped(m *deltalog.Metadata) bool {
	mode := strings.ToLower(m.Configuration["delta.columnMapping.mode"])
	return mode != "" && mode != "none"
}
