package explore_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/store/disk"
	"lakeglass/internal/connectors"
	"lakeglass/internal/sqltext"
)

type laidOut struct {
	ID   int64  `parquet:"id,plain"`
	Note string `parquet:"note,plain"`
	Ship struct {
		City string  `parquet:"city,dict"`
		Zips []int32 `parquet:"zips,list"`
	} `parquet:"ship"`
}

// laidOutFile has row groups of 20,000 rows, in which each column but the city is too large to be read along with a neighbour.
func laidOutFile(t *testing.T, first, count int) []byte {
	rows := make([]laidOut, count)
	for i := range rows {
		rows[i].ID, rows[i].Note = int64(first+i), fmt.Sprintf("note %030d", first+i)
		rows[i].Ship.City, rows[i].Ship.Zips = []string{"Lima", "Oslo"}[i%2], []int32{int32(i), 1, 2}
	}
	return labFile(t, rows, writer.MaxRowsPerRowGroup(20_000), writer.PageBufferSize(32<<10), writer.BloomFilters(writer.SplitBlockFilter(10, "note")))
}

func TestLayoutAgreesWithTheWritersLibrary(t *testing.T) {
	data := laidOutFile(t, 0, 50_000)
	l := labOpen(t, explore.Options{Workers: 1}, explore.Knobs{}, map[string][]byte{"t": data})
	file, err := writer.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var chunks, pages []any
	for g, group := range file.Metadata().RowGroups {
		for c, column := range group.Columns {
			m := column.MetaData
			chunks = append(chunks, fmt.Sprint(g, " ", strings.Join(m.PathInSchema, "."), " ", m.TotalCompressedSize, m.TotalUncompressedSize, m.NumValues,
				column.ColumnIndexLength+column.OffsetIndexLength, m.BloomFilterOffset > 0))
			for _, page := range file.OffsetIndexes()[g*len(group.Columns)+c].PageLocations {
				pages = append(pages, fmt.Sprint(page.Offset, page.CompressedPageSize, page.FirstRowIndex))
			}
		}
	}
	l.expect("SELECT row_group, stored_name, stored_bytes, uncompressed_bytes, stored_values, index_bytes, bloom_filter FROM (CALL layout_chunks('t'))", chunks...)
	l.expect("SELECT file_offset, stored_bytes, first_row FROM (CALL layout_pages('t')) WHERE page_type <> 'DICTIONARY_PAGE'", pages...)
	l.expect("SELECT min_value, max_value FROM (CALL layout_chunks('t', column => 'id', row_group => 1))", "20000 39999")
	l.expect("SELECT count(*) FROM (CALL layout_pages('t', column => 'id', row_group => 1)) WHERE min_value <> 20000 + first_row OR max_value <> min_value::int + stored_rows - 1", 0)
	l.expect("SELECT column_name, chunks, chunks_with_bloom_filter FROM (CALL layout_columns('t'))", "id 3 0", "note 3 3", "ship.city 3 0", "ship.zips.element 3 0")
	l.expect("SELECT first_row, stored_rows FROM (CALL layout_row_groups('t'))", "0 20000", "20000 20000", "40000 10000")
	l.expect("SELECT sum(stored_bytes) FROM (CALL layout_sections('t'))", len(data))
}

func TestLayoutShowsWhatAQueryRead(t *testing.T) {
	files := map[string][]byte{"t/day=1/a.parquet": laidOutFile(t, 0, 40_000), "t/day=2/b.parquet": laidOutFile(t, 40_000, 40_000)}
	const query = "SELECT sum(id), max(upper(ship.city)) FROM t WHERE id BETWEEN 60000 AND 79998"
	traced := func(procedure string) string {
		return fmt.Sprintf("(CALL layout_%s('t', query => %s))", procedure, sqltext.QuoteText(query))
	}
	for _, wire := range []bool{false, true} {
		fresh := func() *lab { return labOpen(t, explore.Options{Workers: 2}, explore.Knobs{Wire: wire}, files) }
		fresh().expect("SELECT partition, needed, read_bytes > 0, read_map LIKE '0000000000%9%' FROM "+traced("files"), "day=1 false false false", "day=2 true true true")
		l := fresh()
		l.expect("SELECT file_path, row_group, column_name, read_bytes = stored_bytes FROM "+traced("chunks")+" WHERE needed",
			"t/day=2/b.parquet 1 id true", "t/day=2/b.parquet 1 ship.city true")
		l.expect("SELECT column_name, chunks_needed, chunks_cached, read_bytes FROM "+traced("columns"), "id 1 1 0", "note 0 0 0", "ship.city 1 1 0", "ship.zips.element 0 0 0")
	}
}

func TestLayoutOfOtherFormats(t *testing.T) {
	l, err := labOfAll(t, explore.Options{Workers: 1}, map[string][]byte{"t": []byte("a,b\n1,x\n2,y\n")})
	if err != nil {
		t.Fatal(err)
	}
	l.expect("SELECT format, size_bytes, stored_rows, row_groups IS NULL FROM (CALL layout_files('t'))", "csv 12 2 true")
	l.expect("CALL layout_columns('t')")
	if notices := l.result("CALL layout_columns('t')").Notices(); !strings.Contains(strings.Join(notices, ""), "Only Parquet and Vortex") {
		t.Errorf("got the notices %q", notices)
	}
}

// Each version of the writer lays files out differently, but every byte of a column is in its tree, and every byte of a file in a section.
func TestLayoutOfVortexFiles(t *testing.T) {
	paths, err := filepath.Glob("format/vortex/testdata/0.*/*.vortex")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		l, err := labOfAll(t, explore.Options{Workers: 1}, map[string][]byte{"t": fixtureOf(t, "vortex", strings.SplitN(filepath.ToSlash(path), "testdata/", 2)[1])})
		if err != nil {
			continue
		}
		rows, _, _ := l.try("SELECT stored_rows, size_bytes FROM (CALL layout_files('t'))")
		l.expect("SELECT stored_rows, (SELECT sum(stored_bytes) FROM (CALL layout_sections('t'))) FROM (CALL layout_tree('t')) WHERE node = 0", rows)
		if largest, _, _ := l.try("SELECT column_name FROM (CALL layout_columns('t')) WHERE stored_bytes > 0 ORDER BY stored_bytes DESC LIMIT 1"); largest != "" {
			column := "'t', column => " + sqltext.QuoteText(largest)
			size, _, _ := l.try("SELECT stored_bytes + index_bytes, 0 FROM (CALL layout_chunks(" + column + "))")
			l.expect("SELECT sum(stored_bytes), count_if(encodings IS NULL) FROM (CALL layout_tree("+column+")) WHERE layout = 'vortex.flat'", size)
		}
		l.Close()
	}
}

func TestLayoutGivesMappedColumnsTheTablesNames(t *testing.T) {
	for table, names := range map[string]string{
		"delta/golden-table-with-columnmapping-mode-id":   "IntegerType nested_struct.ac.aca array_of_structs.element.ab map_of_rows.value.ab",
		"delta/golden-table-with-columnmapping-mode-name": "IntegerType nested_struct.ac.aca array_of_structs.element.ab map_of_rows.value.ab",
	} {
		l := &lab{t: t, Session: explore.NewSession(explore.Options{Workers: 1}, connectors.With(disk.New())...)}
		t.Cleanup(l.Close)
		if _, err := l.Open(t.Context(), "t", testenv.Shared(t, "corpus/"+table)); err != nil {
			t.Fatal(err)
		}
		l.expect("SELECT count(*) FROM (CALL layout_columns('t')) WHERE NOT in_table OR column_name LIKE '%col-%'", 0)
		l.expect("SELECT count(*) FROM (CALL layout_columns('t')) WHERE array_contains(split('"+names+"', ' '), column_name)", 4)
	}
}

func TestLayoutRefusesWhatIsNotThere(t *testing.T) {
	l := labOpen(t, explore.Options{Workers: 1}, explore.Knobs{}, map[string][]byte{"t": laidOutFile(t, 0, 10)})
	l.expect("CREATE VIEW v AS SELECT 1 AS one", "Created the view v.")
	for call, want := range map[string]string{
		"layout_files('t', file => '../other')":                                  `t has no file "../other"`,
		"layout_files('t', partition => 'a=1')":                                  `t has no partition "a=1"`,
		"layout_chunks('t', column => 'nite')":                                   `no stored column "nite"; layout_columns lists them`,
		"layout_pages('t', row_group => 1)":                                      "no row group 1",
		"layout_files('t', reads => 'AQ')":                                       "not a record of what a query read",
		"layout_files('t', query => 'SELECT x FROM t')":                          `in the argument query: line 1, column 8: no column "x"`,
		"layout_files('t', query => 'DROP VIEW v')":                              "views cannot be created or dropped",
		`layout_files('t', query => 'CALL layout_files(\'t\', query => \'x\')')`: "cannot trace another",
		"layout_files('v')":                                                      "v is a view",
	} {
		_, err := l.Query(t.Context(), "CALL "+call)
		labExpectError(t, err, want)
	}
}
