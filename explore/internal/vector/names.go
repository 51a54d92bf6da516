package vector

import (
	"slices"
	"strconv"
)

// RenameDuplicates calls the second "a" "a_1", or the next such name that is free. It returns the place of each name.
func RenameDuplicates(members []Field) map[string]int {
	byName := make(map[string]int, len(members))
	for i, member := range slices.Backward(members) {
		byName[member.Name] = i
	}
	if len(byName) == len(members) {
		return byName
	}
	suffixes := map[string]int{}
	for i, member := range members {
		for byName[members[i].Name] != i {
			suffixes[member.Name]++
			name := member.Name + "_" + strconv.Itoa(suffixes[member.Name])
			if _, taken := byName[name]; !taken {
				members[i].Name, byName[name] = name, i
			}
		}
	}
	return byName
}
