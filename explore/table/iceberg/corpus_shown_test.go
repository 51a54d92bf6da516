package iceberg_test

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/internal/tabletest"
)

// expectShown compares rows with those that DuckDB or Impala showed, as multisets.
func expectShown(t *testing.T, got tabletest.Answer, shown [][]string) {
	t.Helper()
	var ours, theirs []string
	for _, row := range got.Rows {
		cells := slices.Repeat([]string{"NULL"}, len(row))
		for i, cell := range row {
			if cell != nil && got.Columns[i].Type == "variant" && impalaVariants[*row[0]] == notShown {
				cells[i] = notShown
			} else if cell != nil {
				cells[i] = plainly(got.Columns[i], *cell)
			}
		}
		ours = append(ours, strings.Join(cells, " | "))
	}
	for _, row := range shown {
		for i, cell := range row[:min(len(row), len(got.Columns))] {
			if got.Columns[i].Type == "binary" && cell != "NULL" {
				cell = hexOfEscaped(cell)
			} else if got.Columns[i].Type == "variant" {
				cell = cmp.Or(impalaVariants[row[0]], strings.ReplaceAll(cell, `\\`, `\`))
			}
			row[i] = plainly(got.Columns[i], cell)
		}
		theirs = append(theirs, strings.Join(row, " | "))
	}
	slices.Sort(ours)
	if slices.Sort(theirs); !slices.Equal(ours, theirs) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(ours, "\n"), strings.Join(theirs, "\n"))
	}
}

// impalaVariants respells, by row id, the variants of trino_variant that Impala shows in its own way.
// It cannot show 58, whose value is from the row's description, nor 61 and 62, which are not compared.
var impalaVariants = map[string]string{
	"57": `"0a0b0c0d"`, "58": `"12:33:54.123456"`, "59": `"2024-11-07T12:33:54.123456"`, "60": `"1957-11-07T12:33:54.123456789"`,
	"61": notShown, "62": notShown,
}

const notShown = "some value"

var (
	nestedBytes  = regexp.MustCompile(`(\\x[0-9A-F]{2})+`)
	nestedMoment = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+(Z|\+\d\d)?`)
	escapedByte  = regexp.MustCompile(`\\x[0-9A-F]{2}`)
	nestedMarks  = strings.NewReplacer(`"`, "", "'", "", " ", "", "=", ":", "NULL", "null")
	momentLayout = []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999", "2006-01-02 15:04:05.999999999", "2006-01-02 15:04:05.999999999-07"}
)

func hexOfEscaped(cell string) string {
	return hex.EncodeToString([]byte(escapedByte.ReplaceAllStringFunc(cell, func(escape string) string {
		b, _ := hex.DecodeString(escape[2:])
		return string(b)
	})))
}

// plainly spells a value in one way, whoever showed it.
func plainly(column explore.Column, cell string) string {
	switch kind := column.Type; {
	case cell == "NULL":
	case kind == "boolean":
		value, err := strconv.ParseBool(cell)
		return fmt.Sprint(value, err)
	case kind == "float" || kind == "double":
		value, err := strconv.ParseFloat(cell, map[string]int{"float": 32, "double": 64}[kind])
		return fmt.Sprint(value, err)
	case strings.HasPrefix(kind, "timestamp"):
		for _, layout := range momentLayout {
			if at, err := time.Parse(layout, cell); err == nil {
				return at.UTC().String()
			}
		}
	case strings.Contains(kind, "<"):
		cell = nestedMoment.ReplaceAllStringFunc(cell, func(moment string) string { return plainly(explore.Column{Type: "timestamp"}, moment) })
		return nestedMarks.Replace(nestedBytes.ReplaceAllStringFunc(cell, hexOfEscaped))
	}
	return cell
}
