package exec

import (
	"math"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/transform"
	"lakeglass/explore/internal/vector"
)

// keyUnder has a file for each value under each spec. A spec is transforms of the column, joined by "+".
func keyUnder(specs string, values []vector.Scalar) PartitionKey {
	key := PartitionKey{column: source.Path{"k"}, kind: values[0].Type}
	for spec := range strings.FieldsSeq(specs) {
		for _, value := range values {
			file := &source.DataFile{}
			for name := range strings.SplitSeq(spec, "+") {
				if by, ok := transform.Parse(name); ok {
					file.Partitions = append(file.Partitions, source.Partition{Column: key.column, Transform: by, Value: by.Apply(value)})
				}
			}
			key.files = append(key.files, file)
		}
	}
	return key
}

func TestCommonPartitioning(t *testing.T) {
	var numbers, days []vector.Scalar
	for n := range int64(20) {
		numbers, days = append(numbers, vector.Int64Of(n*37)), append(days, vector.Scalar{Type: vector.Of(vector.Date), Int: 400 + n*9})
	}
	for _, c := range []struct {
		left, right string
		values      []vector.Scalar
		want        string
	}{
		{"identity", "identity", numbers, "k"},
		{"bucket[8]", "bucket[12]", numbers, "bucket(4, k)"},
		{"bucket[8] bucket[2]", "bucket[8]", numbers, "bucket(2, k)"},
		{"identity", "bucket[5]", numbers, "bucket(5, k)"},
		{"truncate[10]+bucket[4]", "bucket[4]", numbers, "bucket(4, k)"},
		{"truncate[10]", "truncate[100]", numbers, "truncate(100, k)"},
		{"truncate[1]", "truncate[3]", []vector.Scalar{vector.StringOf("ice"), vector.StringOf("lake")}, "truncate(1, k)"},
		{"day", "month", days, "month(k)"},
		{"day", "year", days, ""}, // all in one year
		{"bucket[3]", "bucket[4]", numbers, ""},
		{"truncate[10]", "truncate[25]", numbers, ""},
		{"truncate[4]", "bucket[4]", numbers, ""},
		{"bucket[4] unpartitioned", "bucket[4]", numbers, ""},
		{"truncate[10]", "truncate[100]", append(numbers, vector.Int64Of(math.MinInt64)), ""}, // it wraps
	} {
		got := ""
		if by, ok := CommonPartitioning(keyUnder(c.left, c.values), keyUnder(c.right, c.values)); ok {
			got = by.Of("k")
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.left, c.right, got, c.want)
		}
	}
}
