package infer

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

func pack(values []string) (packed []byte, cells []Cell) {
	for _, value := range values {
		cells = append(cells, Cell{int32(len(packed)), int32(len(packed) + len(value))})
		packed = append(append(packed, value...), '7')
	}
	return append(packed, make([]byte, memory.Slack)...)[:len(packed)], cells
}

func spell(t *testing.T, v *vector.Vector) string {
	t.Helper()
	spelled := []string{v.Type.String()}
	for row := range v.Len {
		cell, err := text.AppendText(nil, v, row)
		if err != nil {
			t.Fatal(err)
		}
		spelled = append(spelled, string(cell))
	}
	return strings.Join(spelled, "|")
}

// read gives the type and values, having checked that the loops over cells and the merging of halves agree with taking one value at a time.
func read(t *testing.T, values []string, style Style) (string, Doubt) {
	t.Helper()
	var single, front, back Column
	for _, value := range values {
		single.See([]byte(value))
	}
	packed, cells := pack(values)
	front.SeeAll(packed, cells[:len(cells)/2])
	back.SeeAll(packed, cells[len(cells)/2:])
	front.Merge(back)
	r := single.Resolve(style)
	if merged := front.Resolve(style); !merged.Type.Equal(r.Type) {
		t.Fatalf("%q: %s one at a time, but %s in halves", values, r.Type, merged.Type)
	}
	appended := vector.New(r.Type)
	for _, value := range values {
		if !r.Append(appended, []byte(value)) {
			t.Fatalf("%q does not fit %s", value, r.Type)
		}
	}
	if filled := vector.New(r.Type); r.Type.Kind != vector.String && (r.Fill(filled, packed, cells) >= 0 || spell(t, filled) != spell(t, appended)) {
		t.Fatalf("%q: filled %s, but appended %s", values, spell(t, filled), spell(t, appended))
	}
	return spell(t, appended), r.Doubt
}

func TestTypesKeepEveryValue(t *testing.T) {
	for _, c := range []struct {
		values, want string // nothing is wanted of text but that it stays as it is
		style        Style
		doubt        Doubt
	}{
		{values: "1|-20| 3 |+4|−5", want: "bigint|1|-20|3|4|-5"},
		{values: "9223372036854775807|-9223372036854775808", want: "bigint|9223372036854775807|-9223372036854775808"},
		{values: "1|9223372036854775808", want: "decimal(19,0)|1|9223372036854775808"},
		{values: "1|123456789012345678901234567890123456789"},
		{values: "12|01234"}, {values: "+4915112345678"}, {values: "12E3|7"}, {values: "1|n/a"}, {values: "1|-"}, {values: "1|true"},
		{values: "1|2.5|-.25|0.125", want: "decimal(4,3)|1.000|2.500|-0.250|0.125"},
		{values: "9007199254740993|0.5", want: "decimal(17,1)|9007199254740993.0|0.5"},
		{values: "0.30000000000000004|7.5", want: "double|0.30000000000000004|7.5"},
		{values: "0.123456789012345678|1", want: "decimal(19,18)|0.123456789012345678|1.000000000000000000"},
		{values: "1.5E+03|NaN|-inf|2", want: "double|1500|NaN|-Infinity|2"},
		{values: "1e5|9007199254740993"}, {values: "1e400"},
		{values: "1,5|1.234,25|1\u00a0000", want: "decimal(6,2)|1.50|1234.25|1000.00"},
		{values: "1,234.5|12,34,567|1'000", want: "decimal(8,1)|1234.5|1234567.0|1000.0"},
		{values: "1,5|1.5"}, {values: "555 123 456"},
		{values: "1,5", style: Style{Mark: '.', FixedMark: true}},
		{values: "192.168.100.200", style: Style{Mark: '.'}, doubt: PointDoubt},
		{values: "1,234|5", doubt: CommaDoubt},
		{values: "1.234|5", style: Style{Mark: ','}, want: "bigint|1234|5", doubt: PointDoubt},
		{values: "TRUE|false", want: "boolean|true|false"},
		{values: "2024-02-29|1850/1/2|4 Mar 2026|March 5, 2026|06-SEP-2026", want: "date|2024-02-29|1850-01-02|2026-03-04|2026-03-05|2026-09-06"},
		{values: "2023-02-28|2023-02-29"}, {values: "1.2.10"}, {values: "12:30"},
		{values: "03/04/2026", doubt: OrderDoubt},
		{values: "03/04/2026|13/04/2026", want: "date|2026-04-03|2026-04-13"},
		{values: "3/4/2026 1:05 PM|4/13/2026", want: "timestamp_ntz|2026-03-04T13:05:00|2026-04-13T00:00:00"},
		{values: "13/04/2026|04/13/2026"},
		{values: "25/12/26", doubt: YearDoubt},
		{values: "25/12/26|01/02/69", style: Style{Order: DayFirst, FixedOrder: true}, want: "date|2026-12-25|1969-02-01"},
		{values: "2026-01-01T01:00:00.5+02:00|2026-01-01 00:00:00Z", want: "timestamp|2025-12-31T23:00:00.5Z|2026-01-01T00:00:00Z"},
		{values: "2026-01-01T00:00:00Z|2026-01-01T00:00:00"},
		{values: "09:15:00|12:00 AM", want: "time|09:15:00|00:00:00"},
	} {
		if c.want == "" {
			c.want = "string|" + c.values
		}
		if got, doubt := read(t, strings.Split(c.values, "|"), c.style); got != c.want || doubt != c.doubt {
			t.Errorf("%s: got %s with doubt %d, want %s with %d", c.values, got, doubt, c.want, c.doubt)
		}
	}
}

func TestNanosecondsAreKeptInAnyYear(t *testing.T) {
	for _, value := range []string{"2026-01-01T00:00:00.123456789", "0001-01-01T00:00:00.000000001"} {
		if got, _ := read(t, []string{value}, Style{}); !strings.HasPrefix(got, "timestamp") || !strings.HasSuffix(got, "|"+value) {
			t.Errorf("%s: got %s", value, got)
		}
	}
}

func TestWordWiseLoopsAgreeWithThePlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, usual := range [][]string{{"1234567", "-12", "0"}, {"12345.67", "-0.5", "10"}, {"12345,67", "-0,5", "10"}, {"2024-01-31", "1999-11-28"}} {
		for range 1500 {
			odd := []byte(usual[random.IntN(len(usual))])
			for range random.IntN(3) {
				const alphabet = "0123456789-.,/: e\xb0"
				odd[random.IntN(len(odd))] = alphabet[random.IntN(len(alphabet))]
			}
			read(t, append(append(append([]string{}, usual...), usual...), string(odd[:1+random.IntN(len(odd))]), string(odd))[random.IntN(2):], Style{Mark: '.'})
			read(t, append(append(append([]string{}, usual...), usual...), string(odd)), Style{Mark: '.'})
		}
	}
}

func TestOneStrayByteEndsAUniformColumn(t *testing.T) {
	for _, usual := range []string{"7", "120", "12345678", "0.05", "12,5", "31415.92", "1.234567"} {
		for at := range len(usual) + 1 {
			for _, stray := range []string{"", "0", "9", ".", ",", "-", "/", ":", " ", "\xb0"} {
				for _, odd := range []string{usual[:at] + stray + usual[at:], usual[:at] + stray + usual[min(at+1, len(usual)):]} {
					if odd != "" {
						read(t, []string{usual, usual, odd, usual, usual, usual}, Style{})
					}
				}
			}
		}
	}
}
