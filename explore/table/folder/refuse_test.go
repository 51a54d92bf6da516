package folder

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
)

func TestPartsOfLoggedTablesAreRefused(t *testing.T) {
	const commit = "00000000000000000000.json"
	for _, c := range []struct {
		picked      bool
		paths, want string
	}{
		{false, "a.parquet _delta_log/" + commit, "open the whole folder"},
		{true, "a.parquet _delta_log/" + commit, "open the whole folder"},
		{true, "a.parquet " + commit, "holds the log of a Delta Lake table"},
		{false, commit + " 00000000000000000000.checkpoint.parquet", "holds the log"},
		{false, "x/deletion_vector_1.bin x/t/a.parquet x/t/_delta_log/" + commit, "a Delta Lake table in x/t; open that folder"},
		{false, "a.parquet ab/deletion_vector_1.bin", "without the log (it has ab/deletion_vector_1.bin)"},
		{false, "a.parquet _change_data/cdc-0.parquet", "without the log"},
		{true, "data/a.parquet metadata/v1.metadata.json", "an Iceberg table"},
		{false, "db/t/data/a.parquet db/t/metadata/v1.gz.metadata.json", "an Iceberg table in db/t; open that folder"},
		{false, "v1.metadata.json v2.metadata.json.gz", "open the whole folder that has metadata"},
		{false, "a.parquet .hoodie/hoodie.properties", "a Hudi table"},
		{true, "_delta_log/00000000000000000010.checkpoint.parquet", ""},
		{false, "a.parquet 20260101.json 20260101120000000000.json", ""},
	} {
		listing := source.Listing{Name: "t", Folder: !c.picked}
		for path := range strings.FieldsSeq(c.paths) {
			listing.Entries = append(listing.Entries, source.Entry{Path: path})
		}
		if err := refuseTableFormats(listing); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.paths, err, c.want)
		}
	}
}
