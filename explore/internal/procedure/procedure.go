// Package procedure holds the procedures that suit any table made of files, for table kinds to offer.
package procedure

import (
	"slices"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/source"
)

// Common returns those procedures. The lean build has none.
func Common() []source.Procedure {
	if !edition.Full {
		return nil
	}
	return slices.Concat([]source.Procedure{{
		Name: "table_health", Plan: tableHealth,
		Doc: "Counts small files, deleted rows, files without statistics, and missing or unreadable files.",
		Parameters: []source.Parameter{
			{Name: "small_file_bytes", Kind: source.NumberParameter},
			{Name: "per_file", Kind: source.FlagParameter},
		},
	}, {
		Name: "validate_constraints", Plan: validateConstraints,
		Doc: "Lists the rows that break the table's CHECK and NOT NULL constraints, or the given ones.",
		Parameters: []source.Parameter{
			{Name: "primary_key", Kind: source.ColumnsParameter},
			{Name: "unique", Kind: source.ColumnsParameter},
			{Name: "foreign_key", Kind: source.ColumnsParameter},
			{Name: "references", Kind: source.TargetParameter},
			{Name: "not_null", Kind: source.ColumnsParameter},
			{Name: "check", Kind: source.TextParameter},
			{Name: "table_constraints", Kind: source.FlagParameter},
		},
	}}, layoutProcedures(), compareProcedures())
}
