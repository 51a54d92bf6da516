package cluster

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/turn"
)

// The history is that of Spark's table "renamed" among the Delta tests, shortened.
func TestChangesAreNotComparedAcrossAChangeOfNames(t *testing.T) {
	table := &deltaTable{table: table{name: "t"}, learning: turn.New(), history: &source.History{}, versions: map[int64]*source.Snapshot{}}
	for i, version := range []struct{ operation, columns string }{
		{"WRITE", "a b"}, {"WRITE", "a b"}, {"RENAME COLUMN", "old b"}, {"WRITE", "old b"}, {"DROP COLUMNS", "b"}, {"WRITE", "b"}, {"ADD COLUMNS", "b old"},
	} {
		table.history.Commits = append(table.history.Commits, commitOf(record{"version": vector.Int64Of(int64(i)), "operation": vector.StringOf(version.operation)}))
		var schema []vector.Field
		for name := range strings.FieldsSeq(version.columns) {
			schema = append(schema, vector.Field{Name: name, Type: bigint})
		}
		table.latest = distant(schema, source.Distant{From: "t"}, &source.Detail{Version: int64(i)})
		table.versions[int64(i)] = table.latest
	}
	for span, refusal := range map[[2]int64]string{{0, 1}: "", {1, 2}: "version 2 renamed", {2, 5}: "", {3, 6}: "version 4 renamed a column or dropped", {4, 6}: ""} {
		request := source.ChangeRequest{From: source.Point{Version: span[0]}, To: &source.Point{Version: span[1]}}
		_, err := table.ChangedRows(t.Context(), request, false, false, nil)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("versions %v: got %v, want %q", span, err, refusal)
		}
	}
}
