package vortex

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

// lab is a session in which the file or folder "t" is open.
type lab struct {
	*explore.Session
	t     *testing.T
	store *testenv.Store
}

func tryLab(t *testing.T, options explore.Options, files map[string][]byte) (lab, error) {
	store := &testenv.Store{Files: files}
	l := lab{explore.NewSession(options, exactStore{store}, parquet.New(), New(), folder.New()), t, store}
	t.Cleanup(l.Close)
	_, err := l.Open(t.Context(), "t", "t")
	store.BytesRead.Store(0)
	return l, err
}

func newLab(t *testing.T, options explore.Options, files map[string][]byte) lab {
	t.Helper()
	l, err := tryLab(t, options, files)
	check(t, err)
	return l
}

func alone(data []byte) map[string][]byte { return map[string][]byte{"t": data} }

// try returns a line for each row.
func (l lab) try(sql string) (string, explore.Stats, error) {
	result, err := l.Query(l.t.Context(), sql)
	if err != nil {
		return "", explore.Stats{}, err
	}
	defer result.Close()
	var text []byte
	for batch, err := range result.Batches(l.t.Context()) {
		for row := 0; err == nil && row < batch.Len(); row++ {
			for column := 0; err == nil && column < len(result.Columns()); column++ {
				text, err = batch.AppendText(text, row, column)
				text = append(text, ' ')
			}
			text[len(text)-1] = '\n'
		}
		if err != nil {
			return "", result.Stats(), err
		}
	}
	return strings.TrimSuffix(string(text), "\n"), result.Stats(), nil
}

func (l lab) rows(sql string) string {
	l.t.Helper()
	rows, _, err := l.try(sql)
	check(l.t, err)
	return rows
}

func (l lab) want(sql, want string) explore.Stats {
	l.t.Helper()
	got, stats, err := l.try(sql)
	if err != nil || got != want {
		l.t.Errorf("%s\ngot %.500q, %v\nwant %.500q", sql, got, err, want)
	}
	return stats
}

func twinLab(t *testing.T, name string) lab {
	return newLab(t, explore.Options{NoPushdown: true}, alone(testenv.ReadFile(t, twinOf(name))))
}

func TestZoneMapsPrune(t *testing.T) {
	twin, answers := twinLab(t, "ordered"), map[string]string{}
	for _, release := range []string{"0.56.0", "0.76.0", newest} {
		data := testenv.ReadFile(t, "testdata", release, "ordered.vortex")
		f := openAs(t, New(), data)
		for _, field := range f.Schema() {
			zones, err := f.Zones(t.Context(), f.Reader, 0, []string{field.Name})
			if check(t, err); len(zones) != 49 || !zones[48].Stats.HasBounds {
				t.Errorf("%s: %s has %d zones, or no bounds", release, field.Name, len(zones))
			}
		}
		l := newLab(t, explore.Options{}, alone(data))
		for _, condition := range []string{
			"id = 300000", "id BETWEEN 131000 AND 131100", "at = TIMESTAMP_NTZ '2023-11-15 22:13:20'", "price > 49", "name = 'group 077'",
			"name LIKE 'group 01%'", "late IS NULL", "late = 50", "step < 5000000 AND id > 4990",
		} {
			sql := "SELECT count(*), sum(id) FROM t WHERE " + condition
			if answers[sql] == "" {
				answers[sql] = twin.rows(sql)
			}
			l.want(sql, answers[sql])
		}
	}
}

// exactStore has no cost for a request, so that no reads are joined.
type exactStore struct{ *testenv.Store }

func (exactStore) RequestCost() int64 { return 0 }

// padded moves the postscript away from the rest, so that the file is too large to be read whole.
func padded(data []byte) []byte {
	postscript := len(data) - trailerSize - int(little(data[len(data)-6:len(data)-4]))
	return slices.Insert(data, postscript, make([]byte, tailSize)...)
}

func TestOnlyNeededSegmentsAreRead(t *testing.T) {
	data := padded(fixture(t, "ordered"))
	f := openAs(t, New(), data).File.(*file)
	segments := func(column string, from, to int) (bytes int64) {
		f.layoutOf([]string{column}).eachSegment(from, to, nil, func(g segment) { bytes += int64(g.length) })
		return bytes
	}
	zoneMap := f.layoutOf([]string{"id"}).children[0].zones.lows.bytes()
	for sql, want := range map[string]int64{
		"SELECT sum(late) FROM t":                  segments("late", 0, f.rows),
		"SELECT late FROM t LIMIT 3 OFFSET 300000": segments("late", 300000, 300003),
		"SELECT late FROM t WHERE id = 300000":     zoneMap + segments("id", 300000, 300001) + segments("late", 300000, 300001),
		"SELECT late FROM t WHERE id < 0":          0,
		"SELECT id FROM t WHERE name = 'other'":    0,
	} {
		l := newLab(t, explore.Options{Workers: 1}, alone(data))
		// One more byte checks that the file has not changed.
		if l.rows(sql); l.store.BytesRead.Load() != want+1 {
			t.Errorf("%s read %d bytes, want %d", sql, l.store.BytesRead.Load(), want+1)
		}
	}
	if part, all := segments("late", 300000, 300003), segments("late", 0, f.rows); 2*part > all {
		t.Errorf("a segment has %d of the column's %d bytes, which shows nothing", part, all)
	}
}

func TestAnswersFromFooters(t *testing.T) {
	for _, release := range []string{"0.36.1", "0.56.0", "0.76.0", newest} {
		l, twin := newLab(t, explore.Options{}, alone(testenv.ReadFile(t, "testdata", release, "statistics.vortex"))), twinLab(t, "statistics")
		for _, field := range openAs(t, parquet.New(), testenv.ReadFile(t, twinOf("statistics"))).Schema() {
			for _, call := range []string{"min", "max", "count"} {
				sql := fmt.Sprintf("SELECT %s(`%s`) FROM t", call, field.Name)
				l.want(sql, twin.rows(sql))
			}
		}
		for _, condition := range []string{"nan > 100", "all_nan = all_nan", "negative_zero_max = 0.0", "zero_min <= -0.0", "long > repeat('z', 69)", "long_binary > X'ffff'"} {
			sql := "SELECT count(*) FROM t WHERE " + condition
			l.want(sql, twin.rows(sql))
		}
	}
	l := newLab(t, explore.Options{}, alone(fixture(t, "ordered")))
	for sql, fromFooter := range map[string]bool{
		"SELECT count(*), count(late), min(id), max(id), min(late), max(at) FROM t": true,
		"SELECT max(name) FROM t":  false,
		"SELECT max(price) FROM t": false,
	} {
		if stats := l.want(sql, twinLab(t, "ordered").rows(sql)); stats.FromMetadata != fromFooter {
			t.Errorf("%s: from metadata: %v", sql, stats.FromMetadata)
		}
	}
}

func TestFolder(t *testing.T) {
	numbers, ordered := fixture(t, "root_number"), fixture(t, "ordered")
	count := newLab(t, explore.Options{}, alone(numbers)).rows("SELECT count(*) FROM t")
	for _, noPushdown := range []bool{false, true} {
		l := newLab(t, explore.Options{NoPushdown: noPushdown}, map[string][]byte{
			"t/year=2025/a.vortex": ordered, "t/year=2026/b.vortex": numbers, "t/year=2026/.b.vortex": []byte("hidden"),
			"t/_SUCCESS": nil, "t/notes.txt": []byte("a,b\n1,2\n"),
		})
		if stats := l.want("SELECT year, count(*) FROM t GROUP BY year ORDER BY year", "2025 400000\n2026 "+count); !noPushdown && !stats.FromMetadata {
			t.Errorf("from metadata: %v", stats.FromMetadata)
		}
		l.want("SELECT count(*), min(year) FROM t WHERE id IS NULL", count+" 2026")
		l.want("SELECT year, id, value IS NULL FROM t WHERE id = 7 OR value = -1.5", "2025 7 true")
		if stats := l.want("SELECT count(id + 1) FROM t WHERE year = 2026", "0"); !noPushdown && stats.FilesSkipped == 0 {
			t.Error("no file was skipped")
		}
	}
}

func TestUnknownEncodingFailsOnlyItsColumn(t *testing.T) {
	// An id of the same length keeps every offset in the footer.
	data := bytes.ReplaceAll(fixture(t, "ordered"), []byte("vortex.fsst"), []byte("acme.packer"))
	l := newLab(t, explore.Options{}, alone(data))
	_, _, err := l.try("SELECT max(name) FROM t")
	wantError(t, err, `t: column "name": the Vortex encoding "acme.packer" is not supported`)
	l.want("SELECT count(*) FROM t", "400000")
	l.want("SELECT sum(id) FROM t WHERE id < 4", "6")

	l = newLab(t, explore.Options{}, alone(bytes.ReplaceAll(fixture(t, "ordered"), []byte("vortex.dict"), []byte("acme.layout"))))
	_, _, err = l.try("SELECT max(name) FROM t")
	wantError(t, err, `column "name": the Vortex layout "acme.layout" is not supported`)
	l.want("SELECT sum(id) FROM t WHERE id < 4", "6")

	l = newLab(t, explore.Options{}, alone(bytes.ReplaceAll(fixture(t, "ordered"), []byte("vortex.null_count"), []byte("acme.median_value"))))
	l.want("SELECT sum(id) FROM t WHERE id < 4", "6")
}

func TestCorpus(t *testing.T) {
	open := func(path ...string) (lab, error) {
		return tryLab(t, explore.Options{}, alone(testenv.ReadFile(t, testenv.Shared(t, append([]string{"corpus", "vortex"}, path...)...))))
	}
	opened := func(path ...string) lab {
		l, err := open(path...)
		check(t, err)
		return l
	}
	opened("lakesoul", "sample.vortex").want("SELECT * FROM t", opened("lakesoul", "sample.parquet").rows("SELECT * FROM t"))
	opened("shardloom", "local_primitive_struct_five.vortex").want("SELECT value, metric FROM t", "1 10\n2 20\n3 30\n4 40\n5 50")
	opened("shardloom", "metadata_footer_u64_20000.vortex").want("SELECT count(value), sum(value) FROM t", "20000 182968779033808131766288") // as vortex-data reads it
	text := string(testenv.ReadFile(t, testenv.Shared(t, "corpus", "vortex", "iterabledata", "2cols6rows.csv")))
	_, rows, _ := strings.Cut(strings.NewReplacer(",", " ", "\r", "").Replace(strings.TrimSpace(text)), "\n")
	opened("iterabledata", "2cols6rows.vortex").want("SELECT * FROM t", rows)
	_, err := open("pre-stable", "example-2024-10.vortex")
	wantError(t, err, "before the format was stable")
}
