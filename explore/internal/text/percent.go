package text

import (
	"strconv"
	"strings"
)

// DecodePercents undoes the %XX escapes of a path. Unlike in a query, "+" is a plus, and a stray "%" is itself.
func DecodePercents(escaped string) string {
	if strings.IndexByte(escaped, '%') < 0 {
		return escaped
	}
	path := make([]byte, 0, len(escaped))
	for i := 0; i < len(escaped); i++ {
		c := escaped[i]
		if c == '%' && i+2 < len(escaped) {
			if code, err := strconv.ParseUint(escaped[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		path = append(path, c)
	}
	return string(path)
}
