package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

const (
	nullPartition = "__HIVE_DEFAULT_PARTITION__"
	longestName   = 255
)

// findKeys ignores case unless the exact spelling is there, as SQL does.
func findKeys(fields []vector.Field, names []string) (keys []int, err error) {
	for _, name := range names {
		var exact, loose []int
		for i, field := range fields {
			if field.Name == name {
				exact = append(exact, i)
			} else if strings.EqualFold(field.Name, name) {
				loose = append(loose, i)
			}
		}
		if exact == nil {
			exact = loose
		}
		switch {
		case len(exact) == 0:
			err = errors.New("the result has no such column")
		case len(exact) > 1:
			err = errors.New("the result has several columns of that name; rename one with AS")
		case slices.Contains(keys, exact[0]):
			err = errors.New("it is named twice")
		case !canPartition(fields[exact[0]].Type):
			err = fmt.Errorf("a folder's name cannot hold the type %s; cast it to STRING", fields[exact[0]].Type)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot partition by %q: %w", name, err)
		}
		keys = append(keys, exact[0])
	}
	if len(keys) == len(fields) {
		return nil, errors.New("cannot partition by every column: the files need at least one")
	}
	return keys, nil
}

func canPartition(t *vector.Type) bool {
	return !slices.Contains([]vector.Kind{vector.Binary, vector.Geometry, vector.Variant, vector.List, vector.Map, vector.Struct}, t.Kind)
}

// appendFolderName appends "name=value".
func appendFolderName(dst []byte, name string, v *vector.Vector, row int) ([]byte, error) {
	start := len(dst)
	if dst = append(appendEscaped(dst, []byte(name)), '='); v.IsNull(row) {
		return append(dst, nullPartition...), nil
	}
	var spelled [64]byte
	value, err := text.AppendText(spelled[:0], v, row)
	switch dst = appendEscaped(dst, value); {
	case err != nil:
	case string(value) == nullPartition:
		err = fmt.Errorf("the text %s would be read back as NULL", nullPartition)
	case v.Type.Kind == vector.String && !utf8.Valid(v.Bytes(row)):
		err = fmt.Errorf("the string %.40q is not UTF-8, which a folder's name must be", v.Bytes(row))
	case len(dst)-start > longestName:
		err = fmt.Errorf("the value %.40q… makes a folder's name longer than %d bytes", string(value), longestName)
	}
	return dst, err
}

// appendEscaped escapes what Hive does, and whatever else would be lost on some system: Windows drops a last dot
// or space, a first dot hides a folder, and DuckDB takes the word NULL for no value.
func appendEscaped(dst, name []byte) []byte {
	for i, b := range name {
		first, last := i == 0, i == len(name)-1
		if b < ' ' || strings.IndexByte("\"#%'*/:=?\\{[]^\x7f<>|+", b) >= 0 || (first || last) && b == '.' || last && b == ' ' ||
			first && strings.EqualFold(string(name), "null") {
			dst = fmt.Appendf(dst, "%%%02X", b)
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}
