package delta

import (
	"strconv"
	"strings"
)

// decodePath turns a URI of the log into a path, and gives a local file one
// spelling, so that a remove finds its add. A stray % stays as it is.
func decodePath(uri string) string {
	for _, prefix := range [...]string{"file://", "file:"} {
		if rest, found := strings.CutPrefix(uri, prefix); found {
			// A drive letter and a host need the scheme to be understood.
			if strings.HasPrefix(rest, "/") && strings.IndexByte(rest, ':') != 2 {
				uri = rest
			}
			break
		}
	}
	if strings.IndexByte(uri, '%') < 0 {
		return uri
	}
	path := make([]byte, 0, len(uri))
	for i := 0; i < len(uri); i++ {
		c := uri[i]
		if c == '%' && i+2 < len(uri) {
			if code, err := strconv.ParseUint(uri[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		path = append(path, c)
	}
	return string(path)
}
