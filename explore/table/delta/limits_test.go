package delta

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/tabletest"
)

const smallBudget = 16 << 20

// refused requires that a table is refused within a budget, with at most so much allocated.
func refused(t *testing.T, store source.FolderStore, budget int64, most int, want ...string) {
	t.Helper()
	tabletest.Within(t, most, func() {
		table, err := openIn(t, store, "t", budget)
		if err == nil {
			_, err = table.Snapshot(t.Context())
		}
		wantError(t, err, want...)
	})
}

// numbered joins n copies of a pattern, with each one's number for its #.
func numbered(pattern string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i))
	}
	return strings.Join(parts, ",")
}

func nestedIn(opening, closing string, depth int) string {
	return strings.Repeat(opening, depth-1) + `"long"` + strings.Repeat(closing, depth-1)
}

func TestLimitsOfASchema(t *testing.T) {
	const inStruct, inArray = `{"type":"struct","fields":[{"name":"a","type":`, `{"type":"array","elementType":`
	wide := func(n int) string {
		return `{"type":"struct","fields":[` + numbered(`{"name":"#","type":"byte"}`, n) + `]}`
	}
	for _, c := range []struct {
		kind string
		want error
	}{
		{wide(source.MaxColumns - 1), nil}, {wide(source.MaxColumns), source.ErrTooManyColumns},
		{nestedIn(inStruct, "}]}", source.MaxNesting), nil}, {nestedIn(inStruct, "}]}", 1000), source.ErrNestedTooDeep},
		{nestedIn(inArray, "}", source.MaxNesting), nil}, {nestedIn(inArray, "}", source.MaxNesting+1), source.ErrNestedTooDeep},
	} {
		_, err := parseSchema(structOf("c "+c.kind), false)
		same(t, err, c.want)
	}
	deep := write(t, needs(), columns("", "c "+nestedIn(inArray, "}", 200)))
	refused(t, &deep.Store, smallBudget, 1<<20, "t: version 0 cannot be read: its schema: types are nested more than 100 deep")
}

func TestHostileCommits(t *testing.T) {
	var fields, settings, files []string
	for i := range mostPartitionColumns + 1 {
		fields, settings = append(fields, fmt.Sprintf("c%d long", i)), append(settings, fmt.Sprintf("by=c%d", i))
	}
	for i := range 5000 {
		files = append(files, fmt.Sprintf(`{"add":{"path":"%d","partitionValues":{"c0":"%[1]d"}}}`, i))
	}
	for name, c := range map[string]struct {
		actions []string
		want    string
	}{
		"short actions":     {[]string{strings.Repeat(`{"cdc":{"path":"a"}}`, 300_000)}, commitPath(0) + ": over the memory budget"},
		"long list":         {[]string{`{"protocol":{"readerFeatures":[` + numbered(`""`, 300_000) + `]}}`}, commitPath(0) + ": damaged: line 2: more than 100000 entries in a list or map"},
		"long map":          {[]string{`{"metaData":{"configuration":{` + numbered(`"#":1`, 110_000) + `}}}`}, "more than 100000 entries"},
		"partition columns": {[]string{needs(), columns(strings.Join(settings, " "), fields...)}, "more than 100 partition columns, which is Lakeglass's limit"},
		"partition values":  {append([]string{needs(), columns(strings.Join(settings[1:], " "), fields...)}, files...), "over the memory budget"},
		"cardinality":       {[]string{add("x", `"stats":null`, deleting(1<<62))}, "the deletion vector of x deletes more than 274877906944 rows"},
		"inline size":       {[]string{needs(), columns("", "id long"), add("x", inline("00000", 1<<40))}, "it has 4 bytes, but should have 1099511627776"},
	} {
		t.Run(name, func(t *testing.T) { refused(t, &write(t, c.actions...).Store, smallBudget, 48<<20, c.want) })
	}
}

func inline(z85 string, size int) string {
	return fmt.Sprintf(`"deletionVector":{"storageType":"i","pathOrInlineDv":%q,"sizeInBytes":%d,"cardinality":1}`, z85, size)
}

func TestAnActionHasALimit(t *testing.T) {
	s := newScanner(`{"later":"` + strings.Repeat("x", largestAction) + `"}`)
	new(actions).parse("protocol", s)
	wantError(t, s.err, "line 1: an action has more than 64 MiB, which is Lakeglass's limit")
}

func TestAnAbsurdRowCountIsNotBelieved(t *testing.T) {
	absurd := withStats(`{"numRecords":4611686018427387904}`)
	same(t, must(plain(t, 1).commit(add("a", absurd), add("b", absurd)).latest())(t).Rows(), unknown)
}

func TestACommitHasALimit(t *testing.T) {
	refused(t, tabletest.Swollen{Store: &plain(t, 1).Store}, 1<<40, 1<<20, commitPath(0)+": it has more than 1024 MiB, which is Lakeglass's limit")
}

func TestNumbersInNamesSizeNothing(t *testing.T) {
	const far = 1 << 61
	w := plain(t, 2)
	w.put(fmt.Sprintf("%020d.checkpoint.0000000001.9999999999.parquet", 1))
	w.put("_last_checkpoint", `{"version":4000000000000,"size":4000000000000,"parts":2000000000}`)
	w.put(commitName(far), add("far"))
	refused(t, &w.Store, smallBudget, 1<<20, "the log has a gap: commit 2305843009213693951", "versions 0 to 1 can be read")

	w.put(segment{2, far}.name(), add("far"))
	tabletest.Within(t, 1<<20, func() {
		table := w.open()
		same(t, filesAt(t, table, far), "f0 f1 far")
		same(t, len(must(table.History(t.Context()))(t).Commits), 3)
		_, err := table.Changes(t.Context(), source.ChangeRequest{})
		wantError(t, err, "the log has a gap: commit 2 ")
	})
}

func TestALogHasALimit(t *testing.T) {
	w := plain(t, 1)
	table := w.open()
	w.TakeRead()
	table.listing.commits = make([]int64, mostCommits+1)
	for i := range table.listing.commits {
		table.listing.commits[i] = int64(i)
	}
	table.version = mostCommits
	table.forget()
	_, historyErr := table.History(t.Context())
	for _, err := range []error{table.catchUp(t.Context()), historyErr} {
		wantError(t, err, "that takes reading more than 1000000 commits of _delta_log, which is Lakeglass's limit")
	}
	same(t, w.TakeRead(), nil)
}

type pathRow struct {
	Path string `parquet:"path,dict"`
}

func parquetOf[Row any](t testing.TB, rows []Row) []byte {
	var data bytes.Buffer
	if err := writer.Write(&data, rows); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

const firstCheckpoint = "t/_delta_log/00000000000000000000.checkpoint.parquet"

// overstated is Parquet whose row groups all seem to have very many rows.
type overstated struct{ source.File }

func (overstated) Rows(int) int64 { return 1 << 40 }

type overstating struct{ source.FileOpener }

func (o overstating) Columns(ctx context.Context, object source.Object, format string, use func(source.File, *source.Reader) error) error {
	return o.FileOpener.Columns(ctx, object, format, func(f source.File, r *source.Reader) error { return use(overstated{f}, r) })
}

func TestHostileCheckpoints(t *testing.T) {
	type addRow struct {
		Add *pathRow `parquet:"add,optional"`
	}
	w := plain(t, 1).lose(0)
	w.Files[firstCheckpoint] = parquetOf(t, slices.Repeat([]addRow{{&pathRow{strings.Repeat("x", 50_000)}}}, checkpointBatch))
	refused(t, &w.Store, smallBudget, 24<<20, firstCheckpoint+": over the memory budget")

	w = plain(t, 1)
	w.checkpoint(0, strings.Repeat(`{"sidecar":{"path":"a"}}`, mostSidecars+1))
	same(t, len(must(w.latest())(t).Notices), 1)
	refused(t, &w.lose(0).Store, 1<<30, 128<<20, ".json: it has more than 100000 sidecars, which is Lakeglass's limit")

	w = plain(t, 1)
	log := w.open().log
	w.Files[firstCheckpoint], log.files = parquetOf(t, []addRow{{}}), overstating{log.files}
	err := log.readParquet(t.Context(), strings.TrimPrefix(firstCheckpoint, "t/_delta_log/"), nil)
	wantError(t, err, firstCheckpoint+": it has more than 100000000 rows, which is Lakeglass's limit")
}
