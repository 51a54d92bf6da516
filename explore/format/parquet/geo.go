package parquet

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"lakeglass/explore/internal/source"
)

// wkbColumns finds the columns that GeoParquet metadata says are WKB, as in
// {"columns": {"shape": {"encoding": "WKB"}}}. It follows keys and braces
// only, because a JSON package would add much to the download.
func wkbColumns(json string) map[string]bool {
	names := map[string]bool{}
	var keys []string // the current key of each open object or array
	var last string
	for len(json) > 0 {
		token := json[0]
		json = json[1:]
		switch {
		case len(keys) > source.MaxNesting || len(names) > source.MaxColumns:
			return names
		case token == '{' || token == '[':
			keys = append(keys, "")
		case len(keys) == 0:
			return names
		case token == '}' || token == ']':
			keys = keys[:len(keys)-1]
		case token == ':':
			keys[len(keys)-1] = last
		case token == ',':
			keys[len(keys)-1] = ""
		case token == '"':
			last, json = cutJSONString(json)
			if len(keys) == 3 && keys[0] == "columns" && keys[2] == "encoding" && strings.EqualFold(last, "WKB") {
				names[keys[1]] = true
			}
		}
	}
	return names
}

// cutJSONString reads a string whose opening quote has been passed.
func cutJSONString(json string) (value, rest string) {
	var text []byte
	var units []uint16 // a run of \u escapes, which may pair up
	for i := 0; i < len(json); i++ {
		if strings.HasPrefix(json[i:], `\u`) && i+6 <= len(json) {
			unit, _ := strconv.ParseUint(json[i+2:i+6], 16, 16) // a bad escape matches no column
			units, i = append(units, uint16(unit)), i+5
			continue
		}
		if len(units) > 0 {
			text, units = append(text, string(utf16.Decode(units))...), units[:0]
		}
		c := json[i]
		if c == '"' {
			return string(text), json[i+1:]
		}
		if c == '\\' && i+1 < len(json) {
			i++
			c = json[i]
			if control := strings.IndexByte("bfnrt", c); control >= 0 {
				c = "\b\f\n\r\t"[control]
			}
		}
		text = append(text, c)
	}
	return "", ""
}
