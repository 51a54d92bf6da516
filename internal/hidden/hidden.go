// Package hidden holds the rules for which files of a folder are not data.
package hidden

import (
	"slices"
	"strings"
)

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

// Dotted is Path for a table with a log, whose own names start with "_". It spares partitions such as ".day=1".
func Dotted(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") && name != "." && name != ".." && !strings.Contains(name, "=")
	})
}
