package variant_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

const noNames = "010000"

func unhex(digits string) []byte {
	data, err := hex.DecodeString(digits)
	if err != nil {
		panic(err)
	}
	return data
}

// respelled holds the examples that data_dictionary.json rounds, spells in its own way or leaves out.
var respelled = map[string]string{
	"primitive_binary":          `"031337deadbeefcafe"`,
	"primitive_decimal8":        `12345678.90`,
	"primitive_decimal16":       `12345678912345678.90`,
	"primitive_float":           `1234568000`,
	"primitive_time":            `"12:33:54.123456"`,
	"primitive_timestamp":       `"2025-04-16T16:34:56.78Z"`,
	"primitive_timestampntz":    `"2025-04-16T12:34:56.78"`,
	"primitive_timestamp_nanos": `"2024-11-07T12:33:54.123456789Z"`,
	"long_string": `"This string is for sure and certainly longer than 64 bytes and it also includes several ` +
		`non ascii characters such as 🐢, 💖, ♥️, 🎣 and 🤦!!"`,
}

// statedJSON gives compact JSON, with members in the order of their names and numbers as the file has them.
func statedJSON(t *testing.T, folder string) map[string]string {
	t.Helper()
	// The file has a comma after its last member.
	source := strings.TrimRight(string(testenv.ReadFile(t, filepath.Join(folder, "data_dictionary.json"))), ",} \n") + "}"
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	var values map[string]any
	if err := decoder.Decode(&values); err != nil {
		t.Fatal(err)
	}
	stated := map[string]string{}
	for name, value := range values {
		compact, _ := json.Marshal(value)
		stated[name] = string(compact)
	}
	return stated
}

func TestPublishedExamples(t *testing.T) {
	folder := testenv.Shared(t, "corpus", "parquet", "apache", "variant")
	stated := statedJSON(t, folder)
	paths, _ := filepath.Glob(filepath.Join(folder, "*.value"))
	if len(paths) < len(stated) {
		t.Fatalf("found %d examples of %d", len(paths), len(stated))
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".value")
		name := filepath.Base(stem)
		data := append(testenv.ReadFile(t, stem+".metadata"), testenv.ReadFile(t, path)...)
		want, found := respelled[name]
		if !found {
			want = stated[name]
		}
		if got, err := variant.AppendJSON(nil, data); string(got) != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
		for size := range data {
			if got, err := variant.AppendJSON(nil, data[:size]); len(got) > 0 || err == nil {
				t.Errorf("%d bytes of %s gave %s, %v", size, name, got, err)
			}
		}
	}
}

// nested wraps a null in arrays, each of which lists the same bytes copies times.
func nested(depth, copies int) string {
	value := []byte{0}
	for range depth {
		header := append([]byte{3<<2 | 3, byte(copies)}, make([]byte, 4*copies)...)
		value = append(binary.LittleEndian.AppendUint32(header, uint32(len(value))), value...)
	}
	return noNames + hex.EncodeToString(value)
}

func TestDamage(t *testing.T) {
	for data, want := range map[string]string{
		"020000" + "00":                "version 2 is not supported",
		"c1ffffffff00":                 "metadata ends too soon",
		noNames + "54":                 "type 21 is not supported",
		noNames + "40ffffffff61":       "value ends too soon",
		noNames + "1fffffffff00":       "value ends too soon",
		noNames + "0301070100":         "value ends too soon",
		noNames + "020105000100":       "field id 5",
		"0101090161" + "020100000100":  "outside its metadata",
		noNames + "202701000000":       "scale 39",
		noNames + "44ffffffffffffff7f": "not a time of day",
		nested(1001, 1):                "more than 1000 levels",
		nested(60, 2):                  "overlap",
	} {
		if _, err := variant.AppendJSON(nil, unhex(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", data, err, want)
		}
	}
	if got, err := variant.AppendJSON(nil, unhex(nested(1000, 1))); len(got) != 2004 || err != nil {
		t.Errorf("1000 levels: %d bytes, %v", len(got), err)
	}
}

func FuzzOutputIsJSONOrAnError(f *testing.F) {
	f.Add(unhex(nested(3, 1)))
	f.Add(unhex("010200010261ff" + "020200010200040c0105ff"))
	for kind := range byte(22) {
		f.Add(append(unhex(noNames), kind<<2, 1, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0, 0, 0, 0, 0))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := variant.AppendJSON(nil, data); err == nil && !json.Valid(got) {
			t.Errorf("%x gave %s", data, got)
		}
	})
}

func TestAKeyCannotStandForEndlessText(t *testing.T) {
	b, key := variant.NewBuilder(), bytes.Repeat([]byte("k"), 20_000)
	err := b.Container(false, 2000, func(int) ([]byte, error) {
		return nil, b.Container(true, 1, func(int) ([]byte, error) { return key, b.Primitive(vector.Scalar{Null: true}) })
	})
	if err == nil {
		_, err = variant.AppendJSON(nil, b.AppendTo(nil))
	}
	if err == nil || !strings.Contains(err.Error(), "repeats keys for more than the limit of 8 MiB") {
		t.Errorf("got %v", err)
	}
}
