package localfiles

import (
	"os"
	"path/filepath"
	"strings"

	"lakeglass/internal/tablename"
)

// IsShared reports whether a source is a Delta Sharing profile, or PROFILE#name. A profile is env:NAME or a
// file that ends in .share; before a # it may be any file. A folder or a data file with a # in its name is neither.
func IsShared(source string) bool {
	if IsURL(source) {
		return false
	}
	profile, table := tablename.SplitShared(source)
	if info, err := os.Stat(source); err == nil && (table != "" || info.IsDir()) {
		return false
	}
	if strings.HasPrefix(profile, "env:") || strings.EqualFold(filepath.Ext(profile), ".share") {
		return true
	}
	info, err := os.Stat(profile)
	return table != "" && err == nil && !info.IsDir()
}

// IsURL reports whether a source has a scheme and a host, and so is not on this machine.
func IsURL(source string) bool {
	name := scheme(source)
	return name != "" && strings.HasPrefix(source[len(name):], "://")
}
