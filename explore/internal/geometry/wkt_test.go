package geometry_test

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"lakeglass/explore/internal/geometry"
)

type sample struct {
	wkt string
	wkb []byte
}

func unhex(t testing.TB, digits string) []byte {
	t.Helper()
	data, err := hex.DecodeString(digits)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func samples(t testing.TB) (all []sample) {
	t.Helper()
	table, err := os.ReadFile("testdata/geos.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		wkt, wkb, _ := strings.Cut(line, "\t")
		all = append(all, sample{wkt, unhex(t, wkb)})
	}
	return all
}

func TestTextAgreesWithGEOS(t *testing.T) {
	for _, s := range samples(t) {
		if got, err := geometry.AppendWKT([]byte(">"), s.wkb); string(got) != ">"+s.wkt || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, s.wkt)
		}
	}
}

func TestEachMemberHasItsOwnByteOrder(t *testing.T) {
	wkb := unhex(t, "000000000400000002"+"0101000000000000000000f03f0000000000000040"+"000000000140080000000000004010000000000000")
	if got, err := geometry.AppendWKT(nil, wkb); string(got) != "MULTIPOINT ((1 2), (3 4))" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

// In the grammar of ISO 13249-3, a container names every member but those of its plainest type.
func TestCurvesAndSurfaces(t *testing.T) {
	const oneTwo = "01000000" + "000000000000f03f0000000000000040" // a count of 1, and the coordinate
	for wkb, want := range map[string]string{
		"010900000002000000" + "0108000000" + oneTwo + "0102000000" + oneTwo:        "COMPOUNDCURVE (CIRCULARSTRING (1 2), (1 2))",
		"010c00000002000000" + "010a00000000000000" + "010300000001000000" + oneTwo: "MULTISURFACE (CURVEPOLYGON EMPTY, ((1 2)))",
		"011000000001000000" + "011100000001000000" + oneTwo:                        "TIN (((1 2)))",
	} {
		if got, err := geometry.AppendWKT(nil, unhex(t, wkb)); string(got) != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, s := range samples(t) {
		for size := range s.wkb {
			if got, err := geometry.AppendWKT(nil, s.wkb[:size]); len(got) > 0 || err == nil || !strings.Contains(err.Error(), "too soon") {
				t.Errorf("%d bytes of %s: %s, %v", size, s.wkt, got, err)
			}
		}
	}
}

func TestDamage(t *testing.T) {
	for wkb, want := range map[string]string{
		"504f494e54":                               "not WKB",
		"016300000000000000":                       "unknown WKB type 99",
		"01a10f000000000000":                       "unknown WKB type 4001",
		"0102000000ffffffff":                       "too soon",
		"0103000000ffffffff00000000":               "too soon",
		"010200000000000000abcd":                   "2 bytes follow",
		"010400000001000000010200000000000000":     "a MULTIPOINT holds a LINESTRING",
		strings.Repeat("010700000001000000", 5000): "nest more than",
	} {
		if _, err := geometry.AppendWKT(nil, unhex(t, wkb)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", wkb, err, want)
		}
	}
}

func FuzzTextIsBoundedAndNeedsNoEscapes(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.wkb)
	}
	f.Fuzz(func(t *testing.T, wkb []byte) {
		wkt, err := geometry.AppendWKT(nil, wkb)
		if (err == nil) == (len(wkt) == 0) || len(wkt) > 8*len(wkb) || strings.ContainsAny(string(wkt), "\"\\\n") {
			t.Errorf("%x gave %s, %v", wkb, wkt, err)
		}
	})
}
