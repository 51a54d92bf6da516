package parquet

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
)

func TestFilesThatCannotBeOpened(t *testing.T) {
	whole, number := fixture(t, "duckdb"), []record{leafOf("x", required, int32Type)}
	deep := append(slices.Repeat([]record{groupOf("x", optional, 1)}, 5000), number...)
	nested := record{}
	for range 100 {
		nested = record{1: nested}
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":             {nil, "empty"},
		"text":              {[]byte("id,name\n1,first row\n"), "not a Parquet file"},
		"two bytes":         {whole[:2], "no footer"},
		"only the magic":    {whole[:4], "no footer"},
		"cut short":         {whole[:len(whole)-1], "no footer"},
		"only the end":      {whole[len(whole)-40:], "its footer is said to take"},
		"encrypted footer":  {[]byte("PARE0123456789\x02\x00\x00\x00PARE"), "encrypted"},
		"encrypted columns": {sketch{schema: number, footer: record{8: record{1: record{}}}}.bytes(), "encrypted"},
		"no schema":         {sketch{footer: record{2: nil}}.bytes(), "footer cannot be parsed"},
		"deep footer":       {sketch{schema: number, footer: record{20: nested}}.bytes(), "footer cannot be parsed"},
		"deep schema":       {sketch{schema: deep}.bytes(), "nested more than 100 deep"},
		"missing member":    {sketch{schema: number, columns: 2}.bytes(), "schema ends"},
		"missing chunk":     {sketch{schema: number, footer: record{4: []any{record{3: 1}}}}.bytes(), "row group 0 has 0 columns"},
		"negative rows":     {sketch{schema: number, rows: -1}.bytes(), "row count"},
		"wrong rows":        {sketch{schema: number, rows: 9, metadata: record{5: 1}, footer: record{3: 1}}.bytes(), "said to have 9 rows"},
		"unknown type":      {sketch{schema: []record{leafOf("x", required, 12)}}.bytes(), `column "x": physical type number 12`},
		"absurd decimal":    {sketch{schema: []record{number[0].with(record{6: 5, 8: 1 << 30})}}.bytes(), "DECIMAL(1073741824,0)"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tryOpen(c.data)
			wantError(t, err, c.want)
			if _, foreign := errors.AsType[*source.ForeignError](err); foreign != (name == "text") {
				t.Errorf("foreign is %v for: %v", foreign, err)
			}
		})
	}
}

func TestColumnsThatCannotBeRead(t *testing.T) {
	one := pageOf(1, plain, le32(7), nil)
	for name, c := range map[string]struct {
		pages           string
		metadata, chunk record
		want            string
	}{
		"unknown encoding": {pages: pageOf(1, 42, le32(7), nil), want: `column "x", row group 0: encoding number 42 is not supported`},
		"unsuited":         {pages: pageOf(1, deltaByteArray, le32(7), nil), want: "encoding DELTA_BYTE_ARRAY is not supported for INT32"},
		"unknown codec":    {pages: one, metadata: record{4: 42}, want: "compression codec number 42 is not supported"},
		"another file":     {pages: one, chunk: record{1: "part-0.parquet"}, want: `another file, "part-0.parquet"`},
		"another type":     {pages: one, metadata: record{1: int(floatType)}, want: "does not match the schema"},
		"outside the file": {pages: one, metadata: record{9: 1 << 40}, want: "offset 1099511627776"},
		"checksum":         {pages: pageOf(1, plain, le32(7), record{4: 1}), want: "fails its checksum"},
		"short page":       {pages: pageOf(1, plain, "ab", nil), want: "fewer values"},
		"too many rows":    {pages: pageOf(2, plain, le32(7, 8), nil), want: "more than the 1 rows"},
		"no header":        {pages: "\xff\xff\xff\xff\xff\xff\xff\xff", want: "page header at offset 4"},
		"absurd size":      {pages: pageOf(1, plain, "ab", record{2: 1 << 30}), metadata: record{4: int(zstdCodec)}, want: "is said to hold 1073741824"},
		"no dictionary":    {pages: pageOf(1, rleDictionary, "\x00\x02", nil), want: "there is none"},
		"absurd entries":   {pages: dictionaryPageOf(1<<30, le32(5)) + one, want: "said to have 1073741824 entries"},
		"code too large":   {pages: dictionaryPageOf(1, le32(5)) + pageOf(1, rleDictionary, "\x01\x02\x01", nil), want: "entry 1 of a dictionary of 1"},
		"two dictionaries": {pages: dictionaryPageOf(1, le32(5)) + dictionaryPageOf(1, le32(6)) + one, want: "out of place"},
		"absurd deltas":    {pages: pageOf(1, deltaBinaryPacked, "\x80\x01\x04\xff\xff\xff\xff\x07\x00", nil), want: "delta-encoded page"},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, sketch{
				schema: []record{leafOf("x", required, int32Type)}, rows: 1, chunks: []string{c.pages}, metadata: c.metadata, chunk: c.chunk,
			}.bytes())
			wantError(t, f.readAll(), c.want)
		})
	}
}

func TestMembersThatDisagreeAreAnError(t *testing.T) {
	f := open(t, sketch{
		schema: []record{groupOf("x", repeated, 2), leafOf("a", required, int32Type), leafOf("b", required, int32Type)}, rows: 1, entries: 1,
		chunks: []string{pageOf(1, plain, runs(0)+runs(1)+le32(1), nil), pageOf(1, plain, runs(0)+runs(0), nil)},
	}.bytes())
	wantError(t, f.readAll(), "disagree")
}

func TestDamageNeverPanics(t *testing.T) {
	files := map[string][]byte{}
	files["alp"], _ = alpFile(t)
	for _, layout := range layouts {
		files[layout] = fixture(t, layout)
	}
	for name, intact := range files {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 0))
			for range 40 {
				// Damage to the pages of one column does not hide damage to another's, so each round does a lot.
				data, footer := bytes.Clone(intact), len(intact)-trailerSize-len(open(t, intact).file().footer)
				for range len(data) / 400 {
					data[random.IntN(footer)] = []byte{0, 0xff, 0x7f, byte(random.Uint32()), byte(random.IntN(8))}[random.IntN(5)]
				}
				for range random.IntN(3) {
					data[footer+random.IntN(len(data)-footer)] ^= 1 << random.IntN(8)
				}
				_ = formattest.Exercise(t, New(), data)
			}
		})
	}
}

func FuzzDamageNeverPanics(f *testing.F) {
	f.Add(fixture(f, "duckdb"))
	f.Add(fixture(f, "plain"))
	f.Fuzz(func(t *testing.T, data []byte) { _ = formattest.Exercise(t, New(), data) })
}

// FuzzPages changes the pages of one column under a sound footer, and so spends all its time on levels, encodings and codecs.
func FuzzPages(f *testing.F) {
	type place struct {
		file   []byte
		column string
		source.ByteRange
	}
	var places []place
	alp, _ := alpFile(f)
	for _, data := range [][]byte{alp, fixture(f, "plain"), fixture(f, "dictionary"), fixture(f, "fallback"), fixture(f, "gzip_brotli"), fixture(f, "delta"), fixture(f, "split")} {
		parsed := open(f, data).file()
		for _, l := range parsed.leaves {
			c := parsed.chunk(0, l)
			f.Add(uint16(len(places)), data[c.bytes().Start:c.bytes().End])
			places = append(places, place{data, l.path[0], c.bytes()})
		}
	}
	f.Fuzz(func(t *testing.T, which uint16, pages []byte) {
		p := places[int(which)%len(places)]
		data := bytes.Clone(p.file)
		copy(data[p.Start:p.End], pages)
		_ = formattest.Exercise(t, New(), data, p.column)
	})
}
