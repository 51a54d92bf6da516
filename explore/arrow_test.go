package explore_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"lakeglass/explore"
)

func TestArrowTypes(t *testing.T) {
	var want []struct {
		Name, Type string
		Texts      []*string
	}
	if err := json.Unmarshal(fixtureOf(t, "arrow", "types.json"), &want); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"types.arrow", "types-zstd.arrows", "types-lz4.feather", "types-legacy.arrows"} {
		t.Run(name, func(t *testing.T) {
			l, err := labOfAll(t, explore.Options{}, map[string][]byte{"t/" + name: fixtureOf(t, "arrow", name)})
			if err != nil {
				t.Fatal(err)
			}
			columns, rows, err := queryText(t.Context(), l.Session, "SELECT * FROM t")
			if err != nil || len(columns) != len(want) || len(rows) != 3 {
				t.Fatalf("%d columns, %d rows, %v", len(columns), len(rows), err)
			}
			for i, column := range columns {
				got := textRows{{rows[0][i], rows[1][i], rows[2][i]}}.lines()
				if column.Name != want[i].Name || column.Type != want[i].Type || !slices.Equal(got, textRows{want[i].Texts}.lines()) {
					t.Errorf("%s is %s %s, want %s %s", column.Name, column.Type, got, want[i].Type, textRows{want[i].Texts}.lines())
				}
			}
			l.expect("SELECT point.x, size(point.tags), dense.s FROM t", "1 1 NULL", "NULL NULL NULL", "NULL NULL c")
			l.expect("SELECT count(coded), count(runs), count(dense), count(point), count(point.x), count(`null`), count(int8) FROM t", "1 2 2 2 1 0 2")
		})
	}
}

func TestArrowDictionariesAndLongBatches(t *testing.T) {
	for name, c := range map[string]struct{ sql, rows string }{
		"deltas.arrow":    {"SELECT * FROM t", "b\na\nc\na"},
		"replaced.arrows": {"SELECT * FROM t", "b\na\nc\na\nx\ny"},
		"polars.arrow":    {"SELECT * FROM t", "1 longer than twelve bytes x\nNULL a y"},
		"long.arrow": {
			"SELECT count(*) FROM (SELECT *, _metadata.row_index AS i FROM t) " +
				"WHERE n <=> CASE WHEN i % 7 > 0 THEN i % 100 END AND size(words) = i % 3 AND runs = i DIV 3000", "10000",
		},
	} {
		eachWay(t, fixtureOf(t, "arrow", name), func(l *lab) { l.expect(c.sql, c.rows) })
	}
}

func TestArrowReadsOnlyTheRowsOfALargeBatchThatAreWanted(t *testing.T) {
	numbers := array.NewInt64Builder(memory.DefaultAllocator)
	for n := range int64(500_000) {
		numbers.Append(n)
	}
	column := numbers.NewArray()
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: column.DataType()}, {Name: "a", Type: column.DataType()}}, nil)
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	if err := writer.Write(array.NewRecordBatch(schema, []arrow.Array{column, column}, int64(column.Len()))); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	l, err := labOfAll(t, explore.Options{}, map[string][]byte{"t": stream.Bytes()})
	if err != nil {
		t.Fatal(err)
	}
	if stats := l.expect("SELECT a_1 FROM t LIMIT 2 OFFSET 400000", 400000, 400001); stats.BytesRead > int64(stream.Len())/8 {
		t.Errorf("read %d bytes of %d", stats.BytesRead, stream.Len())
	}
}

func TestBadArrowFiles(t *testing.T) {
	file, stream := fixtureOf(t, "arrow", "types.arrow"), fixtureOf(t, "arrow", "types-zstd.arrows")
	labExpectError(t, failureOf(t, fixtureOf(t, "arrow", "old.feather")), "Feather version 1")
	labExpectError(t, failureOf(t, file[:len(file)-3]), "cut short")
	labExpectError(t, failureOf(t, stream[:len(stream)-100]), "cut short")
	labExpectError(t, failureOf(t, slices.Concat(stream, stream)), "more bytes follow")

	random := rand.New(rand.NewPCG(8, 8))
	for round := range 200 {
		data := bytes.Clone([][]byte{file, stream}[round%2])
		for range 1 + round%8 {
			data[8+random.IntN(len(data)-8)] = byte(random.Uint32())
		}
		if err := failureOf(t, data); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("round %d: %v", round, err)
		}
	}
}
