package explore_test

import (
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/iceberg"
)

// Small tables are scanned by the coordinator, so only this test sends delete files, defaults and aliases to workers.
func TestDeleteFilesAndDefaultsReachWorkers(t *testing.T) {
	for _, name := range []string{
		"impala-v2_delete_pos_and_multi_eq_ids", "impala-v3_deletion_vectors", "impala-v3_row_lineage", "duckdb-add_columns_with_defaults_in_struct",
		"duckdb-column_mapping", "duckdb-partition_bigint",
	} {
		t.Run(name, func(t *testing.T) {
			connectors := []explore.Connector{testenv.InMemory(t, testenv.Shared(t, "corpus", "iceberg", name)), parquet.New(), iceberg.New()}
			session := explore.NewTestSession(explore.Options{Workers: 2}, explore.Knobs{Wire: true, Tiny: true}, connectors...)
			if _, err := session.Open(t.Context(), "t", "t"); err != nil {
				t.Fatal(err)
			}
			const statement = "SELECT *, _metadata FROM t"
			got, err := tabletest.Collect(t.Context(), session, statement)
			if err != nil {
				t.Fatal(err)
			}
			tabletest.Open(t, "t", connectors...).Expect(t, statement, got.Lines()...)
			if session.Close(); session.Reserved() != 0 {
				t.Errorf("%d bytes are still reserved", session.Reserved())
			}
		})
	}
}
