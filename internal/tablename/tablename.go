// Package tablename names a table after its source. The engine and the server must agree, or the server's links miss.
package tablename

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Free drops a source's extension, along with that of its compression, and numbers the name if need be.
func Free[T any](source string, tables []T, nameOf func(T) string) string {
	if extension := strings.ToLower(path.Ext(source)); extension == ".gz" || extension == ".zst" {
		source = lessExtension(source)
	}
	return Numbered(lessExtension(source), tables, nameOf)
}

// Numbered numbers a name if one of the tables has it in any case.
func Numbered[T any](base string, tables []T, nameOf func(T) string) string {
	name := base
	for n := 2; slices.ContainsFunc(tables, func(t T) bool { return strings.EqualFold(nameOf(t), name) }); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

// lessExtension leaves "v1.2" whole: an extension starts with a letter.
func lessExtension(name string) string {
	extension := path.Ext(name)
	if len(extension) > 1 && len(extension) < len(name) && unicode.IsLetter(rune(extension[1])) {
		return strings.TrimSuffix(name, extension)
	}
	if name == "" {
		return "table"
	}
	return name
}

// OfProfile names a catalog after a profile's file or environment variable.
func OfProfile(location string) string {
	return lessExtension(strings.TrimPrefix(location[strings.LastIndexAny(location, `/\`)+1:], "env:"))
}

// SplitShared takes PROFILE#share.schema.table apart. A profile whose own name has a # stays whole.
func SplitShared(location string) (profile, table string) {
	at := strings.LastIndexByte(location, '#')
	if at < 0 || strings.EqualFold(path.Ext(location), ".share") && strings.Count(location[at:], ".") < 2 || strings.ContainsAny(location[at:], `/\`) {
		return location, ""
	}
	return location[:at], location[at+1:]
}

// Shown is a source as messages may name it. A URL loses its query, fragment and password, any of which may grant access.
func Shown(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		return location
	}
	// In a bucket's keys, these are wildcards and plain characters.
	if end := strings.IndexAny(rest, "?#"); end >= 0 && !strings.HasPrefix(strings.ToLower(scheme), "s3") {
		rest = rest[:end]
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
}
