package iceberg_test

import (
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/explore/table/iceberg"
)

func open(t testing.TB, store explore.Connector, location string) *tabletest.Twins {
	t.Helper()
	return tabletest.Open(t, location, store, parquet.New(), iceberg.New())
}

func expectError(t *testing.T, table *tabletest.Twins, statement string, parts ...string) {
	t.Helper()
	_, err := table.Try(t, statement)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s: got %v, want an error with %q", statement, err, part)
		}
	}
}
