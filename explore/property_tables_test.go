package explore_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"lakeglass/explore/internal/scan"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func anyOf[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// domain is a kind of column. Its values are numbered, mostly in ascending
// order, so that data and the literals of queries meet.
type domain struct {
	name string
	size int
	node pq.Node
	// value returns a value as parquet-go takes it and as SQL spells it.
	value func(k int) (any, string)
	// Some files store the column in a narrower type, if it has one.
	narrowNode pq.Node
	narrow     func(any) any
	// number says that the column compares with numbers, and summable that its sum cannot overflow.
	number, summable bool
}

func spelled(v any) (any, string) { return v, fmt.Sprint(v) }

// between has the given values at both ends of a domain of 200, and calls middle for the rest.
func between[T any](low, high []T, middle func(k int) T) func(k int) T {
	return func(k int) T {
		switch {
		case k < len(low):
			return low[k]
		case k >= 200-len(high):
			return high[k-200+len(high)]
		}
		return middle(k)
	}
}

var (
	randomBigs = between([]int64{math.MinInt64, math.MinInt64 + 1, -1 << 53}, []int64{1 << 53, 1<<53 + 1, math.MaxInt64},
		func(k int) int64 { return int64(k-100) << 30 })
	randomFloats = between([]float64{math.Inf(-1), -1e30}, []float64{1e30, math.Inf(1), math.NaN(), math.NaN(), -math.NaN()},
		func(k int) float64 { return math.Copysign(float64(k/4-25)/10, float64(k-102)) }) // both zeros
	randomWords = []string{"", " ", "A", "a", "a ", "ab", "abc", "b", "it's", "z", "é", "東京", "😀"}
)

func quotedString(s string) (any, string) { return s, "'" + strings.ReplaceAll(s, "'", "''") + "'" }

var domains = []domain{
	{name: "small", size: 12, node: pq.Int(8), number: true, summable: true, value: func(k int) (any, string) { return spelled(int32(k - 3)) }},
	{
		name: "wide", size: 5000, node: pq.Int(64), number: true, summable: true, value: func(k int) (any, string) { return spelled(int64(k - 100)) },
		narrowNode: pq.Int(32), narrow: func(v any) any { return int32(v.(int64)) },
	},
	{name: "big", size: 200, node: pq.Int(64), number: true, value: func(k int) (any, string) { return spelled(randomBigs(k)) }},
	{name: "u32", size: 200, node: pq.Uint(32), number: true, summable: true, value: func(k int) (any, string) {
		return spelled(uint32(k) * (math.MaxUint32 / 199))
	}},
	{name: "u64", size: 256, node: pq.Uint(64), number: true, summable: true, value: func(k int) (any, string) {
		return spelled(uint64(k) * (math.MaxUint64 / 255))
	}},
	{name: "dbl", size: 200, node: pq.Leaf(pq.DoubleType), number: true, summable: true, value: func(k int) (any, string) {
		return randomFloats(k), fmt.Sprintf("CAST('%v' AS double)", randomFloats(k))
	}},
	{name: "flt", size: 200, node: pq.Leaf(pq.FloatType), number: true, summable: true, value: func(k int) (any, string) {
		return float32(randomFloats(k)), fmt.Sprintf("CAST('%v' AS float)", randomFloats(k))
	}},
	{
		name: "dec", size: 2000, node: pq.Decimal(2, 15, pq.Int64Type), number: true, summable: true,
		value:      func(k int) (any, string) { return int64(k-500) * 5, fmt.Sprintf("%.2f", float64(k-500)/20) },
		narrowNode: pq.Decimal(2, 9, pq.Int32Type), narrow: func(v any) any { return int32(v.(int64)) },
	},
	{name: "huge", size: 200, node: pq.Decimal(0, 28, pq.FixedLenByteArrayType(16)), number: true, summable: true, value: func(k int) (any, string) {
		n := new(big.Int).Exp(big.NewInt(int64(k-100)), big.NewInt(13), nil)
		var data [16]byte
		new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(data[:])
		return data, n.String()
	}},
	{name: "word", size: len(randomWords), node: pq.String(), value: func(k int) (any, string) { return quotedString(randomWords[k]) }},
	{name: "long", size: 900, node: pq.String(), value: func(k int) (any, string) { // these outgrow the bounds in a page index
		return quotedString(fmt.Sprintf("%d%s%03d%s", k/300, strings.Repeat("é", 20), k, strings.Repeat("x", k%7*k%3*90)))
	}},
	{name: "day", size: 800, node: pq.Date(), value: func(k int) (any, string) {
		return int32(k - 400), time.Unix(int64(k-400)*86400, 0).UTC().Format("DATE '2006-01-02'")
	}},
	{
		name: "at", size: 3000, node: pq.Timestamp(pq.Microsecond),
		value: func(k int) (any, string) {
			micros := int64(k-1000) * 3_600_001_000
			return micros, time.UnixMicro(micros).UTC().Format("TIMESTAMP '2006-01-02 15:04:05.000'")
		},
		narrowNode: pq.Timestamp(pq.Millisecond), narrow: func(v any) any { return v.(int64) / 1000 },
	},
	{name: "flag", size: 2, node: pq.Leaf(pq.BooleanType), value: func(k int) (any, string) { return spelled(k == 1) }},
	{name: "s.n", size: 50, node: pq.Int(32), number: true, summable: true, value: func(k int) (any, string) { return spelled(int32(k)) }},
	{name: "s.w", size: len(randomWords), node: pq.String(), value: func(k int) (any, string) { return quotedString(randomWords[k]) }},
}

// randomTable is a folder "t" whose rows are numbered by the column id. It also
// has the struct s, the list xs, and the partition columns p and q.
type randomTable struct {
	files map[string][]byte
	rows  int
}

func newRandomTable(t *testing.T, d dice, fileRows []int) randomTable {
	table := randomTable{files: map[string][]byte{}}
	for i, rows := range fileRows {
		q := anyOf(d, "a", "b", "__HIVE_DEFAULT_PARTITION__")
		if i == 0 {
			q = "a"
		}
		table.files[fmt.Sprintf("t/p=%d/q=%s/%d.parquet", i, q, i)] = randomFile(t, d, table.rows, rows, i == 0)
		table.rows += rows
	}
	return table
}

// spread returns the number of each row's value, or -1 for NULL.
func spread(d dice, size, rows int) []int {
	ks := make([]int, rows)
	low := d.IntN(size) * d.IntN(2)
	span := anyOf(d, size-low, size-low, min(size-low, 5), 1)
	order, run := d.IntN(4), anyOf(d, 1, 1, 7, 150)
	nulls, nullRun := anyOf(d, 0, 0, 0.02, 0.3, 0.3, 0.9), anyOf(d, 1, 1, 200)
	k, null := 0, false
	for i := range ks {
		if i%run == 0 {
			k = [...]int{i * span / rows, (rows - 1 - i) * span / rows, d.IntN(span), d.IntN(span)}[order]
		}
		if i%nullRun == 0 {
			null = d.Float64() < nulls
		}
		if ks[i] = low + k; null {
			ks[i] = -1
		}
	}
	return ks
}

// randomFile lacks some columns and narrows others, unless it is complete.
func randomFile(t *testing.T, d dice, firstID, rows int, complete bool) []byte {
	members := pq.Group{}
	root := pq.Group{"id": pq.Int(64), "s": pq.Optional(members), "xs": pq.List(pq.Int(32))}
	leaves := map[string]func(row int) []pq.Value{
		"id": func(row int) []pq.Value { return []pq.Value{pq.Int64Value(int64(firstID + row))} },
		"xs.list.element": func(row int) []pq.Value {
			values := []pq.Value{{}}
			for i := range row % 4 {
				values = append(values[:i], pq.Int32Value(int32(row%9+i)).Level(min(i, 1), 1, 0))
			}
			return values
		},
	}
	var blooms []pq.BloomFilterColumn
	structs := spread(d, 1, rows)
	for _, domain := range domains {
		if !complete && domain.name != "s.n" && d.oneIn(8) {
			continue
		}
		node, narrow := domain.node, !complete && domain.narrow != nil && d.oneIn(2)
		if narrow {
			node = domain.narrowNode
		}
		if domain.name != "flag" {
			node = pq.Encoded(node, &pq.Plain)
			if d.oneIn(2) {
				node = pq.Encoded(node, &pq.RLEDictionary)
			}
			if d.oneIn(2) {
				blooms = append(blooms, pq.SplitBlockFilter(10, strings.Split(domain.name, ".")...))
			}
		}
		group, depth := root, 0
		name, nested := strings.CutPrefix(domain.name, "s.")
		if nested {
			group, depth = members, 1
		}
		group[name] = pq.Optional(node)
		ks := spread(d, domain.size, rows)
		known := map[int]pq.Value{-1: pq.NullValue().Level(0, depth, 0)}
		leaves[domain.name] = func(row int) []pq.Value {
			if nested && structs[row] < 0 {
				return []pq.Value{{}}
			}
			if _, ok := known[ks[row]]; !ok {
				value, _ := domain.value(ks[row])
				if narrow {
					value = domain.narrow(value)
				}
				known[ks[row]] = pq.ValueOf(value).Level(0, depth+1, 0)
			}
			return []pq.Value{known[ks[row]]}
		}
	}

	var file bytes.Buffer
	writer := pq.NewWriter(&file, pq.NewSchema("t", root), pq.BloomFilters(blooms...),
		pq.MaxRowsPerRowGroup(int64(max(rows/anyOf(d, 1, 2, 7)+1, rows-scan.BlockRows))), pq.PageBufferSize(anyOf(d, 200, 2000)),
		pq.DataPageVersion(anyOf(d, 1, 2)), pq.DictionaryMaxBytes(anyOf[int64](d, 0, 0, 1000)),
		pq.Compression(anyOf[compress.Codec](d, &pq.Uncompressed, &pq.Snappy)))
	paths := slices.Sorted(maps.Keys(leaves)) // as a Group orders its columns
	data := make([]pq.Row, rows)
	for row := range data {
		for column, path := range paths {
			for _, value := range leaves[path](row) {
				data[row] = append(data[row], value.Level(value.RepetitionLevel(), value.DefinitionLevel(), column))
			}
		}
	}
	if _, err := writer.WriteRows(data); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
