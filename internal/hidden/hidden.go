// Package hidden holds the one rule for which files of a folder are not data.
package hidden

import "strings"

// Part returns the leading part of a slash-separated path that hides it, or "".
// As in Hive and Spark, a name hides if it starts with "." or "_", unless it is
// a partition such as "_day=1".
func Part(path string) string {
	end := 0
	for name := range strings.SplitSeq(path, "/") {
		end += len(name)
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") {
			return path[:end]
		}
		end++
	}
	return ""
}

// Path reports whether a slash-separated path is hidden or lies in a hidden folder.
func Path(path string) bool { return Part(path) != "" }
