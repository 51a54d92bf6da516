package explore_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

type labID struct {
	ID int32 `parquet:"id"`
}

func labSchema(table explore.Table) string {
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, column.Name+" "+column.Type)
	}
	return strings.Join(columns, ", ")
}

func TestFolderIsTheUnionOfItsFiles(t *testing.T) {
	type point struct {
		X int32 `parquet:"x"`
	}
	type widePoint struct {
		Y string `parquet:"y"`
		X int64  `parquet:"x"`
	}
	type old struct {
		ID    int32   `parquet:"id"`
		Price float32 `parquet:"price"`
		At    point   `parquet:"at"`
	}
	type recent struct {
		Note  string    `parquet:"note"`
		ID    int64     `parquet:"id"`
		Price float64   `parquet:"price"`
		At    widePoint `parquet:"at"`
	}
	files := map[string][]byte{
		"t/a.parquet":     labFile(t, []old{{1, 0.5, point{7}}}),
		"t/b.parquet":     labFile(t, []recent{{"new", 1 << 40, 0.1, widePoint{"y", 8}}}),
		"t/empty.parquet": labFile(t, []labID{}),
	}
	for _, options := range []explore.Options{{}, {NoPushdown: true}} {
		l := labOpen(t, options, explore.Knobs{Wire: true}, files)
		if got, want := labSchema(l.table), "id bigint, price double, at struct<x:bigint,y:string>, note string"; got != want {
			t.Errorf("schema %s, want %s", got, want)
		}
		l.expect("SELECT * FROM t", `1 0.5 {"x":7,"y":null} NULL`, `1099511627776 0.1 {"x":8,"y":"y"} new`)
		l.expect("SELECT id, at.y FROM t WHERE note IS NULL AND at.x = 7", "1 NULL")
		l.expect("SELECT count(note), min(id), max(id), max(at.y) FROM t", "1 1 1099511627776 y")
	}
}

func TestFolderSkipsHiddenAndForeignFiles(t *testing.T) {
	one := labFile(t, []labID{{1}})
	l := labOpen(t, explore.Options{}, explore.Knobs{}, map[string][]byte{
		"t/a.parquet": one, "t/000000_0": one, "t/part-1.c000": one, "t/_day=1/b.parquet": one,
		"t/_SUCCESS": nil, "t/.a.parquet.crc": {1}, "t/_temporary/0/a.parquet": one, "t/_temporary/0/b.parquet": one,
		"t/a.parquet.bak": one, "t/LICENSE": []byte("Some words, and enough of them for a footer."), "t/done": nil,
	})
	l.expect("SELECT count(*), count(_day) FROM t", "4 1")
	var skipped []string
	for _, file := range l.table.Skipped {
		skipped = append(skipped, file.Path)
	}
	slices.Sort(skipped)
	if got, want := strings.Join(skipped, " "), ".a.parquet.crc LICENSE _SUCCESS _temporary/ a.parquet.bak done"; got != want {
		t.Errorf("skipped %s, want %s", got, want)
	}
}

func TestPartitionTypesKeepWhatWasWritten(t *testing.T) {
	one := labFile(t, []labID{{1}})
	for _, c := range []struct{ values, kind, rows string }{
		{"1 -20", "int", "-20,1"},
		{"1 __HIVE_DEFAULT_PARTITION__ 9999999999", "bigint", "NULL,1,9999999999"},
		{"007 8", "string", "007,8"},
		{"1.50 2.25", "decimal(18,2)", "1.50,2.25"},
		{"1.5 1.50", "string", "1.5,1.50"},
		{"1e3 +1", "string", "+1,1e3"},
		{"2024-02-29 2024-01-01", "date", "2024-01-01,2024-02-29"},
		{"2024-02-30", "string", "2024-02-30"},
		{"2024-01-01%2009%3A30%3A00", "timestamp_ntz", "2024-01-01T09:30:00"},
		{"true false", "boolean", "false,true"},
		{"100% a%2Fb x=y", "string", "100%,a/b,x=y"},
		{"__HIVE_DEFAULT_PARTITION__", "string", "NULL"},
	} {
		files := map[string][]byte{}
		for value := range strings.FieldsSeq(c.values) {
			files["t/k="+value+"/0.parquet"] = one
		}
		l := labOpen(t, explore.Options{}, explore.Knobs{}, files)
		rows, _, err := l.try("SELECT k FROM t ORDER BY k")
		if rows = strings.ReplaceAll(rows, "\n", ","); err != nil || rows != c.rows || l.table.Columns[1].Type != c.kind {
			t.Errorf("%s: got %s as %s (%v), want %s as %s", c.values, rows, l.table.Columns[1].Type, err, c.rows, c.kind)
		}
	}
}

func TestPartitionColumnThatSomeFilesStore(t *testing.T) {
	type stored struct {
		ID int32 `parquet:"id"`
		K  int64 `parquet:"k"`
	}
	l := labOpen(t, explore.Options{}, explore.Knobs{}, map[string][]byte{
		"t/a.parquet":     labFile(t, []stored{{1, 1 << 40}}),
		"t/k=5/a.parquet": labFile(t, []stored{{2, 99}}),
	})
	l.expect("SELECT * FROM t", "1 1099511627776", "2 5")
}

func TestFoldersThatAreRefused(t *testing.T) {
	type textID struct {
		ID string `parquet:"id"`
	}
	one := labFile(t, []labID{{1}})
	for name, c := range map[string]struct {
		files map[string][]byte
		says  []string
	}{
		"conflict":  {map[string][]byte{"t/a.parquet": one, "t/b.parquet": labFile(t, []textID{{"x"}})}, []string{`"id"`, "int in t/a.parquet", "string in t/b.parquet"}},
		"truncated": {map[string][]byte{"t/a.parquet": one, "t/b.parquet": one[:len(one)-9]}, []string{"t/b.parquet: ", "not a complete"}},
		"empty":     {map[string][]byte{"t/a.parquet": one, "t/b.parquet": nil}, []string{"t/b.parquet: ", "empty"}},
		"misnamed":  {map[string][]byte{"t/a.parquet": one, "t/b.parquet": []byte("id,name\n1,a\n2,b\n")}, []string{"t/b.parquet: ", "not a Parquet"}},
		"no data":   {map[string][]byte{"t/notes.txt": []byte("nothing to see in here")}, []string{"no table in the folder", "notes.txt"}},
		"Delta":     {map[string][]byte{"t/a.parquet": one, "t/_delta_log/0.json": nil}, []string{"Delta Lake"}},
		"Iceberg":   {map[string][]byte{"t/data/a.parquet": one, "t/metadata/v1.metadata.json": nil}, []string{"Iceberg"}},
	} {
		t.Run(name, func(t *testing.T) {
			l := labSession(t, explore.Options{}, explore.Knobs{}, c.files)
			_, err := l.Open(t.Context(), "t", "t")
			labExpectError(t, err, c.says...)
			l.expect("SHOW TABLES")
		})
	}
}

func TestFilesOnDisk(t *testing.T) {
	root := t.TempDir()
	write := func(name string, ids ...labID) string {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, labFile(t, ids), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for i, name := range []string{"sales/y=1/a.parquet", "sales/y=2/a.parquet", "sales/y=2/b.parquet"} {
		write(name, labID{int32(i)})
	}
	orders := write("orders.parquet", labID{5})
	l := &lab{t: t, Session: explore.NewSession(explore.Options{}, disk.New(), parquet.New(), folder.New())}
	defer l.Close()
	for i, c := range []struct{ source, name string }{
		{orders, "orders"}, {filepath.Join(root, "sales"), "sales"}, {filepath.Join(root, "sales", "**", "a.*"), "sales_2"},
	} {
		table, err := l.Open(t.Context(), "", c.source)
		if err != nil || table.Name != c.name || fmt.Sprint(table.Rows) != "132"[i:i+1] {
			t.Fatalf("%s: opened %+v, %v", c.source, table, err)
		}
	}
	l.expect("SELECT id, y FROM sales_2", "0 1", "1 2")
	l.expect("SELECT sum(id) FROM orders", 5)

	// The cache has all that the query needs, and must not hide the change.
	write("orders.parquet", labID{6}, labID{7})
	_, _, err := l.try("SELECT sum(id) FROM orders")
	labExpectError(t, err, "orders.parquet: ", "changed on disk")
	if err := os.Remove(orders); err != nil {
		t.Fatal(err)
	}
	_, _, err = l.try("SELECT count(*) FROM orders")
	labExpectError(t, err, "orders.parquet: ", "deleted")
	l.expect("SELECT sum(id) FROM sales", 3)

	_, err = l.Open(t.Context(), "", orders)
	labExpectError(t, err, "orders.parquet: no such file")
	_, err = l.Open(t.Context(), "sales", filepath.Join(root, "sales"))
	labExpectError(t, err, "already open")
}
