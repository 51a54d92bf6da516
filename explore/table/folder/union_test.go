package folder

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

func TestTheUnionOfSchemasHasTheLimitOfOne(t *testing.T) {
	fields := func(prefix string, n int) []vector.Field {
		all := make([]vector.Field, n)
		for i := range all {
			all[i] = vector.Field{Name: prefix + strconv.Itoa(i), Type: vector.Of(vector.Int32)}
		}
		return all
	}
	nested := func(prefix string) []vector.Field {
		return []vector.Field{{Name: "s", Type: vector.StructOf(fields(prefix, 10)...)}}
	}
	var u union
	add := func(name string, schema []vector.Field) error {
		return u.add(&member{Entry: source.Entry{Object: source.Object{Name: name}}}, schema)
	}
	if err := errors.Join(add("a", fields("a", source.MaxColumns-21)), add("b", fields("a", 50)), add("c", nested("x")), add("d", nested("y"))); err != nil {
		t.Fatalf("at the limit: %v", err)
	}
	_, byPath := u.schema(partitionKeys{{Field: fields("day", 1)[0], firstFile: "e"}})
	for _, err := range []error{byPath, add("e", nested("z"))} {
		if !errors.Is(err, source.ErrTooManyColumns) || !strings.HasPrefix(err.Error(), "e: with this file") {
			t.Errorf("got %v", err)
		}
	}
}
