//go:build !js

package shared_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/explore/table/shared"
	"lakeglass/internal/sharetest"
)

// openMixed has threeDays in the catalog acme, a plain file `picked` with the ids 3,991 to 4,010, and a local
// table `mine` whose version 0 has the ids 3,996 to 4,005, and version 1 those from 4,003 to 4,020.
func openMixed(t *testing.T) (r *reader, provided, mine *sharetest.Table) {
	provided, p := threeDays(t)
	mine = sharetest.NewTable(t)
	mine.Append(1, 3996, 4005)
	mine.Replace(1, 4003, 4020)
	plain := filepath.Join(t.TempDir(), "picked.parquet")
	r = &reader{t: t, Session: explore.NewSession(explore.Options{Workers: 2}, disk.New(), shared.New(shared.Options{}), parquet.New(), delta.New(), folder.New())}
	t.Cleanup(r.Close)
	if err := os.Rename(sharetest.NewTable(t).Append(1, 3991, 4010), plain); err != nil {
		t.Fatal(err)
	}
	for name, location := range map[string]string{"": plain, "mine": mine.Dir} {
		if _, err := r.Open(t.Context(), name, location); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := r.OpenCatalog(t.Context(), "", p.Profile); err != nil {
		t.Fatal(err)
	}
	return r, provided, mine
}

func TestNamesInCatalogs(t *testing.T) {
	r, _, _ := openMixed(t)
	r.gives("SHOW CATALOGS", "acme; lakeglass")
	r.gives("SHOW SCHEMAS", "default; local.default")
	r.gives("SHOW SCHEMAS IN acme", "local.default")
	r.gives("SHOW TABLES IN default", " mine true;  picked true")
	r.gives("SHOW TABLES IN local.default LIKE '*orders'", " local.default.orders true")
	r.gives("SHOW PARTITIONS acme.local.default.orders", "day=1; day=2; day=3")
	r.gives("SHOW COLUMNS IN local.default.orders", "day; id; note")
	r.refuses("TABLE orders", `did you mean "local.default.orders"?`)
	r.refuses("TABLE lakeglass.default.local.default.orders", "no table")
	r.gives("CREATE VIEW orders AS TABLE local.default.orders", "Created the view orders.")
	r.gives("SELECT count(*), min(id) FROM orders WHERE day = 2 AND id % 2 = 0", "2000 4002")
	if r.stats.FilesRead != 1 {
		t.Errorf("the filter did not reach the provider's table: %+v", r.stats)
	}
}

func TestHealthOfASharedTable(t *testing.T) {
	r, provided, _ := openMixed(t)
	const call = "CALL table_health('local.default.orders')"
	r.gives(call, "deleted_rows 0 12000 0 NULL; missing_files 0 3 0 NULL; missing_statistics 0 3 0 NULL; small_files 3 3 1 under 32.0 MiB; unreadable_files 0 3 0 NULL")
	if err := os.Remove(filepath.Join(provided.Dir, "part-00001.parquet")); err != nil {
		t.Fatal(err)
	}
	if got, err := r.try(call); !strings.Contains(got, "missing_files 1 3 ") {
		t.Errorf("got %q, %v", got, err)
	}
}
