package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/vector"
)

// timeField is a run of one letter in a pattern such as "yyyy-MM-dd", a bracket around an optional part, or plain text.
type timeField struct {
	letter byte // 0 for text
	count  int
	text   string
}

// longestRun is how often a letter may repeat, or 0 if Spark gives it no meaning.
func longestRun(letter byte) int {
	for i, letters := range [...]string{0: "aF", 1: "dhHkKmsV", 2: "D", 3: "GMLQqEzO", 4: "XxZ", 5: "y", 8: "S"} {
		if strings.IndexByte(letters, letter) >= 0 {
			return i + 1
		}
	}
	return 0
}

func compileTimePattern(pattern string) ([]timeField, error) {
	var fields []timeField
	bad := func(format string, args ...any) ([]timeField, error) {
		return nil, fmt.Errorf("bad date pattern %q: %s", pattern, fmt.Sprintf(format, args...))
	}
	for rest, depth := pattern, 0; rest != ""; {
		f, size := timeField{text: rest[:1]}, 1
		switch b := rest[0]; {
		case isLetter(b):
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			hints := map[byte]string{'Y': "; the year is y", 'w': "; use weekofyear", 'u': "; use weekday", 'T': "; write 'T' in quotes"}
			if f = (timeField{letter: b, count: size}); size > longestRun(b) || b == 'V' && size == 1 || b == 'O' && size%3 != 1 {
				return bad("there is no field %s%s", rest[:size], hints[b])
			}
		case b == '\'':
			for closed := false; !closed; size++ {
				switch {
				case size == len(rest):
					return bad("a quote is never closed")
				case strings.HasPrefix(rest[size:], "''"):
					size++
				default:
					closed = rest[size] == '\''
				}
			}
			if size > 2 {
				f.text = strings.ReplaceAll(rest[1:size-1], "''", "'")
			}
		case b == '[':
			f, depth = timeField{letter: b}, depth+1
		case b == ']' && depth > 0:
			f, depth = timeField{letter: b}, depth-1
		case strings.IndexByte("]{}#", b) >= 0:
			return bad("%c needs quotes", b)
		}
		fields, rest = append(fields, f), rest[size:]
	}
	return fields, nil
}

func hasField(fields []timeField, letter byte) bool {
	return slices.ContainsFunc(fields, func(f timeField) bool { return f.letter == letter })
}

// name is the short or the full form, for three letters or four.
func (f timeField) name(full string) string {
	if f.count < 4 {
		return full[:3]
	}
	return full
}

func (f timeField) era(before bool) string {
	names := [2]string{"AD", "BC"}
	if f.count == 4 {
		names = [2]string{"Anno Domini", "Before Christ"}
	}
	if before {
		return names[1]
	}
	return names[0]
}

func appendPadded(dst []byte, v int64, width int) []byte {
	if v < 0 {
		dst = append(dst, '-')
	}
	var buffer [20]byte
	digits := strconv.AppendUint(buffer[:0], absInt(v), 10)
	return append(append(dst, "000000000"[:max(width-len(digits), 0)]...), digits...)
}

// appendFormatted spells a moment in UTC.
func appendFormatted(dst []byte, fields []timeField, days, nanos int64) []byte {
	year, month, day := vector.CivilFromDays(days)
	hour, beforeEra := nanos/nanosPerHour, year < 1 && hasField(fields, 'G')
	for _, f := range fields {
		v, name := int64(0), f.text
		switch f.letter {
		case 0, '[', ']':
			dst = append(dst, name...)
			continue
		case 'G':
			name = f.era(year < 1)
		case 'y':
			if v = year; beforeEra {
				v = 1 - year
			}
			if f.count == 2 {
				v = int64(absInt(v) % 100)
			} else if f.count >= 4 && v >= int64(pow10(f.count)) {
				dst = append(dst, '+')
			}
		case 'Q', 'q':
			if v = (month + 2) / 3; f.count == 3 {
				name = "Q" + strconv.Itoa(int(v))
			} else if f.count == 4 {
				name = [...]string{"1st", "2nd", "3rd", "4th"}[v-1] + " quarter"
			}
		case 'M', 'L':
			if v = month; f.count >= 3 {
				name = f.name(time.Month(month).String())
			}
		case 'D':
			v = dayOfYear(days)
		case 'd':
			v = day
		case 'F':
			v = (day-1)%7 + 1
		case 'E':
			name = f.name(time.Weekday(weekday(days + 1)).String())
		case 'a':
			name = [...]string{"AM", "PM"}[hour/12%2]
		case 'H':
			v = hour
		case 'k':
			v = (hour+23)%24 + 1
		case 'K':
			v = hour % 12
		case 'h':
			v = (hour+11)%12 + 1
		case 'm':
			v = nanos / nanosPerMinute % 60
		case 's':
			v = nanos / nanosPerSecond % 60
		case 'S':
			v = nanos % nanosPerSecond / int64(pow10(9-f.count))
		default:
			name = f.utc()
		}
		if dst = append(dst, name...); name == "" {
			dst = appendPadded(dst, v, f.count)
		}
	}
	return dst
}

// utc is how a field for a zone or an offset spells UTC.
func (f timeField) utc() string {
	switch {
	case f.letter == 'z' && f.count == 4:
		return "Coordinated Universal Time"
	case f.letter == 'z' || f.letter == 'V':
		return "UTC"
	case f.letter == 'O' || f.letter == 'Z' && f.count == 4:
		return "GMT"
	case f.letter == 'X' || f.letter == 'Z' && f.count == 5:
		return "Z"
	case f.letter == 'x' && f.count == 1:
		return "+00"
	case f.letter == 'x' && f.count%2 == 1:
		return "+00:00"
	}
	return "+0000"
}

func bindDateFormat(*Expr) evaluator {
	last := lastCompiled[[]timeField]{compile: compileTimePattern}
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		fields, err := last.of(c.bytes(1, row))
		x := c.args[0].Get(row)
		if x.Type.Kind == vector.Time {
			x.Type = vector.TimestampOf(vector.Nanos, false)
		}
		days, nanos := splitMoment(x)
		return appendFormatted(dst, fields, days, nanos), err
	})
}
