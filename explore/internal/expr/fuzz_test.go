package expr_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// readers are the calls that parse their arguments. Findings name one by its place, so new ones go last.
var readers = strings.Split(`CAST(@a AS bigint); CAST(@a AS decimal(38,10)); CAST(@a AS decimal(60,20)); CAST(@a AS double); CAST(@a AS boolean)
	; CAST(@a AS date); CAST(@a AS time); CAST(@a AS timestamp); CAST(@a AS timestamp_ntz(9)); CAST(@a AS uuid); CAST(@a AS interval)
	; get_json_object(@a, @b); from_json(@a, @b); schema_of_json(@a); json_object_keys(@a); parse_json(@a); variant_get(parse_json(@a), @b)
	; try_variant_get(parse_json(@a), '$', @b); schema_of_variant(parse_json(@a))
	; date_format(@a, @b); to_timestamp(@a, @b); to_date(@a, @b); to_time(@a, @b); unix_timestamp(@a, @b); from_utc_timestamp(@a, @b)
	; to_number(@a, @b); to_char(@a, @b); format_number(@a, @b); format_number(-1234.5, @b)
	; format_string(@a, @b, -12, 1.5D, 0.05); format_string(@a, -12L, 1e300, @b); format_string(@a, -0.000123D, 99.5)
	; regexp_replace(@a, @b, '$0'); regexp_replace('ab', '(?<n>a)(c)?', @b); split(@a, @b); str_to_map(@a, @b); like(@a, @b); ilike(@a, @b)
	; parse_url(@a, @b); url_decode(@a); to_binary(@a, @b); decode(binary(@a), @b); conv(@a, 36, -7)`, "; ")

var stringLiteral = regexp.MustCompile(`'([^']*)'`)

// Nothing here recovers from a panic, as the session does.
func FuzzTextArguments(f *testing.F) {
	examples := allExamples()
	for i, reader := range readers {
		name, _, _ := strings.Cut(reader, "(")
		seeds := 0
		for _, line := range examples {
			if texts := stringLiteral.FindAllStringSubmatch(line, 2); strings.HasPrefix(line, name+"(") && texts != nil && seeds < 30 {
				f.Add(uint8(i), texts[0][1], texts[len(texts)-1][1])
				seeds++
			}
		}
		f.Add(uint8(i), "2024-02-29 12:34:56.789+01:00", "$")
	}
	f.Fuzz(func(t *testing.T, place uint8, a, b string) {
		reader := readers[int(place)%len(readers)]
		eval := func(a string) (vector.Scalar, error) {
			return evalConstant(strings.NewReplacer("@a", sqltext.QuoteText(a), "@b", sqltext.QuoteText(b)).Replace(reader))
		}
		value, err := eval(a)
		if err != nil {
			return
		}
		one := vector.NewConstant(value, 1)
		if spelled, err := text.AppendJSON(nil, one, 0); err != nil || !json.Valid(spelled) {
			t.Fatalf("%s gives %q, %v", reader, spelled, err)
		}
		// An interval is written as ISO 8601, and read as SQL.
		if strings.HasPrefix(reader, "CAST") && value.Type.Kind != vector.Interval {
			if again, err := eval(text.Scalar(value)); err != nil || vector.Compare(again, value) != 0 {
				t.Fatalf("%s gives %s, which reads back as %s, %v", reader, text.Scalar(value), text.Scalar(again), err)
			}
		}
	})
}
