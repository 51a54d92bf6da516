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

func TestOneQueryJoinsEveryKindOfTable(t *testing.T) {
	r, _, _ := openMixed(t)
	const join = `SELECT p.id, o.day, was.id IS NOT NULL, now.id IS NOT NULL
		FROM lakeglass.default.picked p
		JOIN acme.local.default.orders o ON o.id = p.id
		LEFT JOIN mine TIMESTAMP AS OF '2026-01-01 00:30:00' was ON was.id = p.id
		LEFT JOIN mine now ON now.id = p.id
		WHERE o.day < 3 AND p.id % 4 = 3`
	r.gives(join, "3991 1 false false; 3995 1 false false; 3999 1 true false; 4003 2 true true; 4007 2 false true")
	// Of the six files, the provider's for day 3 is not needed.
	if s := r.stats; s.FilesRead != 5 || s.FilesSkipped != 1 || s.BytesDownloaded == 0 || s.BytesDownloaded >= s.BytesRead || s.FromMetadata {
		t.Errorf("the cost was %+v", s)
	}
	if !strings.Contains(r.notices, "orders was at version 0") {
		t.Errorf("the notices were %q", r.notices)
	}

	r.gives("SELECT count(*), min(id) FROM local.default.orders now LEFT ANTI JOIN local.default.orders VERSION AS OF 1 was USING (id)", "4000 8001")
	if s := r.stats; s.FilesRead != 3+2 || s.FilesSkipped != 0 {
		t.Errorf("versions of three and two files cost %+v", s)
	}
	r.gives("SELECT count(orders.id), max(lakeglass.default.picked.id) FROM local.default.orders JOIN lakeglass.default.picked ON local.default.orders.id = picked.id", "20 4010")
	r.gives("SELECT count(*) FROM (SELECT orders.* FROM local.default.orders LEFT SEMI JOIN mine USING (id))", "18")
	r.gives("CALL validate_constraints('local.default.orders', primary_key => 'id', foreign_key => 'id', references => 'local.default.orders')", "")
	if got, err := r.try("CALL validate_constraints('mine', foreign_key => 'id, day', references => 'local.default.orders')"); strings.Count(got, "no referenced row") != 18 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAdviceIsForTheTableThatLacksAFile(t *testing.T) {
	r, _, mine := openMixed(t)
	if err := os.Remove(filepath.Join(mine.Dir, "part-00000.parquet")); err != nil {
		t.Fatal(err)
	}
	r.refuses("SELECT max(m.note) FROM local.default.orders o JOIN mine VERSION AS OF 0 m USING (id)", "part-00000.parquet", "only version 1 can be read")
}
