package spell_test

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

func TestFloatsAgreeWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		double := random.NormFloat64() * math.Pow10(random.IntN(64)-32)
		want64, _ := json.Marshal(double)
		want32, _ := json.Marshal(float32(double))
		got64, got32 := spell.Float(nil, double, 64), spell.Float(nil, float64(float32(double)), 32)
		if string(got64) != string(want64) || string(got32) != string(want32) {
			t.Fatalf("got %s and %s, want %s and %s", got64, got32, want64, want32)
		}
	}
}

func TestDecimalsAgreeWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	values := []vector.Int128{{Hi: math.MinInt64}, {Lo: math.MaxUint64, Hi: math.MaxInt64}, {Hi: 1}, {Hi: -1}, {}}
	for range 3000 {
		values = append(values,
			vector.Int128{Lo: random.Uint64(), Hi: int64(random.Uint64()) >> random.IntN(64)},
			vector.Int128From(int64(random.Uint64())>>random.IntN(64)))
	}
	for _, value := range values {
		scale := random.IntN(39)
		want := new(big.Rat).SetFrac(value.Big(), vector.Pow10(scale)).FloatString(scale)
		if got := spell.Decimal(nil, value, scale); string(got) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		if got := spell.BigDecimal(nil, value.Big(), scale); string(got) != want {
			t.Fatalf("as a big decimal: got %s, want %s", got, want)
		}
	}
}

func TestEveryDayOfAnEraAgreesWithPackageTime(t *testing.T) {
	for day := int64(-73_100); day < 73_100; day++ {
		want := time.Unix(day*86_400, 0).UTC().Format(time.DateOnly)
		if got := spell.Date(nil, day); string(got) != want {
			t.Fatalf("day %d: got %s, want %s", day, got, want)
		}
	}
}

func TestTimestampsAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		ticks := int64(random.Uint64()) >> random.IntN(40)
		for unit, instant := range map[vector.Unit]time.Time{
			vector.Millis: time.UnixMilli(ticks), vector.Micros: time.UnixMicro(ticks), vector.Nanos: time.Unix(0, ticks),
		} {
			want := instant.UTC().Format(time.RFC3339Nano)
			wide := vector.Int128From(ticks).Mul(vector.Int128From(unit.Nanoseconds()))
			for _, got := range [][]byte{spell.Timestamp(nil, ticks, unit, true), spell.WideTimestamp(nil, wide, true)} {
				// Package time gives long years no plus sign.
				if strings.TrimPrefix(string(got), "+") != want {
					t.Fatalf("%d in unit %d: got %s, want %s", ticks, unit, got, want)
				}
			}
		}
	}
}
