package delta

import (
	"strings"

	"lakeglass/explore/internal/text"
)

// decodePath turns a URI of the log into a path, and gives a local file one
// spelling, so that a remove finds its add.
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
	return text.DecodePercents(uri)
}
