package scan

import (
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func TestMembersAreMatchedAndWidened(t *testing.T) {
	integer, word := vector.Of(vector.Int32), vector.Of(vector.String)
	entry := vector.StructOf(vector.Field{Name: "b", Type: word, ID: 7}, vector.Field{Name: "a", Type: integer, ID: 8})
	stored := vector.New(vector.ListOf(entry))
	stored.AppendNulls(1)
	stored.Append(vector.Scalar{Items: []vector.Scalar{{Items: []vector.Scalar{vector.StringOf("x"), {Int: 1}}}, vector.NullOf(entry)}})
	wanted := vector.ListOf(vector.StructOf(
		vector.Field{Name: "a", Type: vector.DecimalOf(30, 1)}, vector.Field{Name: "c", Type: word}, vector.Field{Name: "b", Type: word},
	))
	renamed := []source.MappedField{{Members: []source.MappedField{{Name: "a", Stored: "A", ID: 9}, {Name: "c", Stored: "b", ID: 7}}}}
	for _, c := range []struct {
		mapping *source.Mapping
		members []source.MappedField
		want    string
	}{
		{nil, nil, `[{"a":1.0,"c":null,"b":"x"},null]`},
		{&source.Mapping{}, renamed, `[{"a":1.0,"c":"x","b":null},null]`},
		{&source.Mapping{ByID: true}, renamed, `[{"a":null,"c":"x","b":null},null]`},
	} {
		convert, err := newConverter(stored.Type, wanted, c.mapping, c.members)
		if err != nil {
			t.Fatal(err)
		}
		got, err := convert(stored)
		if err != nil || !got.IsNull(0) || text.Scalar(got.Get(1)) != c.want {
			t.Errorf("got %s and %s (%v), want NULL and %s", text.Scalar(got.Get(0)), text.Scalar(got.Get(1)), err, c.want)
		}
	}
	if _, err := newConverter(vector.Of(vector.Int64), vector.Of(vector.Float64), nil, nil); err == nil {
		t.Error("a bigint was taken for a double, which would round it")
	}
}
