package json

import (
	"bytes"
	"context"
	standard "encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

func FuzzRecords(f *testing.F) {
	f.Add("", `{"a":1,"p":{"x":[1.5,null]},"day":"2024-02-29"}`+"\n", `{"a":"\u00e9\ud83d\ude00","p":{"y":true},"a":12E3}`+"\n")
	f.Add("[", `{"l":[[1],[]],"s":"x"},`, "{\"l\":[tru, \"]\"]},\n{\"s\":\"\xe9\"}]")
	f.Add("```json\n// a note\n", "{\n\"n\": -0.10\n}\n", `{"n":{"k":[NaN,{}]}}`)
	f.Add("[1]\n", "[2,3]\r\n", `[123456789012345678901234567890,"C:\dir"]`)
	pieces := textfile.Sizes{Head: 600, Chunk: 256, Stretch: 700, Record: 1 << 16, Decompressed: 1 << 20}
	whole := pieces
	whole.Chunk, whole.Stretch = 1<<16, 1<<30
	f.Fuzz(func(t *testing.T, start, usual, odd string) {
		if len(start)+len(usual)+len(odd) > 2000 {
			t.Skip("it would only be slower")
		}
		agreesWithTheStandard(t, []byte(odd))
		// The odd records come after the head, and in the middle of a stretch.
		records := strings.Repeat(usual, 900/max(len(usual), 1))
		data := []byte(start + records + odd + records)
		_ = formattest.Exercise(t, textfile.NewSized(syntax{}, pieces), data)
		if got, want := spelled(t, pieces, data), spelled(t, whole, data); got != want {
			t.Errorf("in pieces: %.400q\nwhole:     %.400q", got, want)
		}
	})
}

// agreesWithTheStandard holds the tokens of one value against encoding/json.
func agreesWithTheStandard(t *testing.T, text []byte) {
	if !standard.Valid(text) || !utf8.Valid(text) || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > source.MaxNesting {
		return
	}
	tape := newTape(text, true, testenv.Reader(nil).Memory)
	if _, err := tape.value(context.Background(), tape.skipSpace(0), 0); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	decode := func(text []byte) (value any) {
		decoder := standard.NewDecoder(bytes.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&value) != nil {
			t.Fatalf("%q is no JSON", text)
		}
		return value
	}
	// The standard library replaces half a surrogate pair, which we keep.
	halves := bytes.Contains(bytes.ToLower(text), []byte(`\ud`))
	if again := tape.appendJSON(nil, 0, new([]byte)); !reflect.DeepEqual(decode(again), decode(text)) && !halves {
		t.Fatalf("%q became %q", text, again)
	}
}

// spelled returns a file's schema, malformed rows and values, or else its error.
func spelled(t *testing.T, sizes textfile.Sizes, data []byte) string {
	r := testenv.Reader(data)
	file, err := textfile.NewSized(syntax{}, sizes).Open(t.Context(), r)
	if err != nil {
		return err.Error()
	}
	all := fmt.Appendln(nil, vector.StructOf(file.Schema()...), file.(source.TextFile).Reading().MalformedRows)
	for _, field := range file.Schema() {
		for chunk := range file.Chunks() {
			values, err := formattest.Opened{File: file, Reader: r}.Values(chunk, source.Path{field.Name})
			if err != nil {
				t.Fatalf("the survey passed what cannot be read: %v", err)
			}
			for _, value := range values {
				all = fmt.Append(all, formattest.Show(value), " ")
			}
		}
	}
	return string(all)
}
