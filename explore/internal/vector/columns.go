package vector

import (
	"fmt"
	"strconv"
)

// ColumnError names the column that a fault is in.
func ColumnError(name string, err error) error { return fmt.Errorf("column %q: %w", name, err) }

// DistinctNames numbers repeats (id, id_2) for output. RenameDuplicates does so for input, as other readers do.
func DistinctNames(fields []Field) []string {
	firstUse := map[string]int{}
	for i := len(fields) - 1; i >= 0; i-- {
		firstUse[fields[i].Name] = i
	}
	names, lastSuffix := make([]string, len(fields)), map[string]int{}
	for i, field := range fields {
		name := field.Name
		for user, taken := firstUse[name]; taken && user != i; user, taken = firstUse[name] {
			lastSuffix[field.Name] = max(lastSuffix[field.Name], 1) + 1
			name = field.Name + "_" + strconv.Itoa(lastSuffix[field.Name])
		}
		names[i], firstUse[name] = name, i
	}
	return names
}
