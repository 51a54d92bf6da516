package manual_test

import (
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/csv"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/explore/table/iceberg"
	"lakeglass/explore/table/spark"
	"lakeglass/internal/icebergtest"
	"lakeglass/internal/manual"
)

func TestSQLExamplesGiveRows(t *testing.T) {
	w := newWorld(t)
	t.Chdir(w.files)
	cluster, err := spark.New(w.spark.URL, spark.Options{})
	check(t, err)
	defer cluster.Close()
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), csv.New(), delta.New(), iceberg.New(), folder.New(), cluster)
	defer session.Close()
	for name, location := range map[string]string{
		"orders": "orders", "local.default.orders": "orders", "events": icebergtest.ReadOrders(t).Folder,
		"customers": "customers.csv", "my_customers": "customers.csv",
	} {
		_, err := session.Open(t.Context(), name, location)
		check(t, err)
	}
	for _, example := range manual.Examples(t, "sql") {
		for statement := range strings.SplitSeq(w.localise(t, example.Text), ";") {
			if statement = strings.TrimSpace(statement); statement == "" {
				continue
			}
			t.Run(example.Name(), func(t *testing.T) {
				result, err := session.Query(t.Context(), statement)
				check(t, err)
				defer result.Close()
				rows := 0
				for batch, err := range result.Batches(t.Context()) {
					check(t, err)
					rows += batch.Len()
				}
				if listsFaults := strings.Contains(statement, "validate_constraints"); listsFaults != (rows == 0) {
					t.Errorf("%d rows from %s", rows, statement)
				}
			})
		}
	}
}
