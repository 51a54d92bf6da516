package textwrite

import (
	"errors"
	"math"
	"strings"
	"testing"

	"lakeglass/explore/internal/vector"
)

// column takes strings, or floats, and nil for NULL.
func column(kind vector.Kind, values ...any) *vector.Vector {
	v := vector.New(vector.Of(kind))
	for _, value := range values {
		text, _ := value.(string)
		number, _ := value.(float64)
		v.Append(vector.Scalar{Null: value == nil, Bytes: []byte(text), Float: number})
	}
	return v
}

func written(t *testing.T, format string, options Options, names string, columns ...*vector.Vector) (string, int64) {
	t.Helper()
	var fields []vector.Field
	for i, name := range strings.Split(names, ";") {
		fields = append(fields, vector.Field{Name: name, Type: columns[i].Type})
	}
	var out strings.Builder
	w := New(&out, format, fields, options)
	if err := errors.Join(w.Write(t.Context(), &vector.Batch{Len: columns[0].Len, Columns: columns}), w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String(), w.Guarded
}

func TestLayouts(t *testing.T) {
	numbers, notes := column(vector.Float64, 1.0, nil, 3.0, 4.0), column(vector.String, nil, "", `a,"b"`, "c\r\nd\t|_e_f")
	for format, want := range map[string]string{
		"csv":      "\"n,m\",s\n1,\n,\"\"\n3,\"a,\"\"b\"\"\"\n4,\"c\r\nd\t|_e_f\"\n",
		"tsv":      "n,m\ts\n1\t\n\t\n3\t\"a,\"\"b\"\"\"\n4\t\"c\r\nd\t|_e_f\"\n",
		"jsonl":    `{"n,m":1,"s":null}` + "\n" + `{"n,m":null,"s":""}` + "\n" + `{"n,m":3,"s":"a,\"b\""}` + "\n" + `{"n,m":4,"s":"c\r\nd\t|_e_f"}` + "\n",
		"markdown": "| n,m | s |\n| ---: | --- |\n| 1 | *NULL* |\n| *NULL* |  |\n| 3 | a,\"b\" |\n| 4 | c<br>d\t\\|\\_e_f |\n",
	} {
		if got, _ := written(t, format, Options{}, "n,m;s", numbers, notes); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func TestJSONNumbersRepeatedNames(t *testing.T) {
	x := column(vector.String, "x", nil)
	want := `[
  {"a":"x","a_3":"x","a_2":"x","b<\"":"x"},
  {"a":null,"a_3":null,"a_2":null,"b<\"":null}
]
`
	if got, _ := written(t, "json", Options{}, `a;a;a_2;b<"`, x, x, x, x); got != want {
		t.Errorf("got %s", got)
	}
	if got, _ := written(t, "json", Options{}, "a", column(vector.String)); got != "[\n]\n" {
		t.Errorf("got %s", got)
	}
}

func TestGuardLeavesNumbersAlone(t *testing.T) {
	notes := column(vector.String, "=A1", "+1", "-5", "@x", "\t =a,b", "＝A1", "a=b", "")
	numbers := column(vector.Float64, -1.5, math.Inf(-1), math.Inf(1), nil, nil, nil, nil, nil)
	want := "'=name,n\n'=A1,-1.5\n'+1,'-Infinity\n'-5,Infinity\n'@x,\n\"'\t =a,b\",\n'＝A1,\na=b,\n\"\",\n"
	if got, guarded := written(t, "csv", Options{Guard: true}, "=name;n", notes, numbers); got != want || guarded != 8 {
		t.Errorf("got %q with %d guarded", got, guarded)
	}
}

func TestALoneValueChangesOnlyToBeGuarded(t *testing.T) {
	for value, want := range map[string]string{
		"say \"a\"\nb": "say \"a\"\nb",
		"=A1":          "'=A1",
		"a\n=A1":       "\"a\n=A1\"",
		`"=A1"`:        `"""=A1"""`,
	} {
		if got, _ := written(t, "value", Options{Guard: true}, "v", column(vector.String, value)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got, _ := written(t, "value", Options{}, "v", column(vector.String, value)); got != value {
			t.Errorf("got %q, want %q", got, value)
		}
	}
}

func TestFailureInTheFirstRowsLeavesNoOutput(t *testing.T) {
	damaged := column(vector.UUID, "short")
	for _, format := range []string{"csv", "jsonl"} {
		var out strings.Builder
		w := New(&out, format, []vector.Field{{Name: "id", Type: damaged.Type}}, Options{})
		err := w.Write(t.Context(), &vector.Batch{Len: 1, Columns: []*vector.Vector{damaged}})
		if err == nil || !strings.Contains(err.Error(), `column "id": damaged UUID`) || out.Len() > 0 {
			t.Errorf("got %v after %q", err, out.String())
		}
	}
}
