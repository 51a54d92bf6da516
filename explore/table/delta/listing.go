package delta

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const logFolder = "_delta_log"

// beforeFirst is the version of the empty table to which commit 0 applies.
const beforeFirst = -1

// listing is the files of the log. With all of them listed, _last_checkpoint
// has nothing to add, so it is never read, and cannot mislead.
type listing struct {
	commits     []int64 // ascending
	checkpoints map[int64][]checkpoint
	// compactions has, by last version, the first versions of the compacted files.
	compactions map[int64][]int64
	// skipped says why a checkpoint or compacted file, by its first name, is of no use.
	skipped map[string]error
}

// checkpoint is complete: it has all of its parts.
type checkpoint struct {
	version int64
	names   []string
}

// segment is a commit, or the compacted file of several.
type segment struct{ first, last int64 }

func (s segment) name() string {
	if s.first == s.last {
		return commitName(s.first)
	}
	return fmt.Sprintf("%020d.%020d.compacted.json", s.first, s.last)
}

func isCompacted(name string) bool { return strings.HasSuffix(name, ".compacted.json") }

func commitName(version int64) string { return fmt.Sprintf("%020d.json", version) }

func parseDigits(text string, width int) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 62)
	return int64(n), err == nil && len(text) == width
}

func newListing(names []string) *listing {
	l := &listing{checkpoints: map[int64][]checkpoint{}, compactions: map[int64][]int64{}, skipped: map[string]error{}}
	type partSet struct{ version, count int64 }
	sets := map[partSet][]string{}
	for _, name := range names {
		digits, rest, _ := strings.Cut(name, ".")
		version, ok := parseDigits(digits, 20)
		if !ok {
			continue
		}
		if rest == "json" {
			l.commits = append(l.commits, version)
			continue
		}
		switch part := strings.Split(rest, "."); {
		case rest == "checkpoint.parquet",
			len(part) == 3 && part[0] == "checkpoint" && len(part[1]) == 36 && (part[2] == "json" || part[2] == "parquet"):
			l.checkpoints[version] = append(l.checkpoints[version], checkpoint{version, []string{name}})
		case len(part) == 4 && part[0] == "checkpoint" && part[3] == "parquet":
			index, indexOK := parseDigits(part[1], 10)
			if count, countOK := parseDigits(part[2], 10); indexOK && countOK && 1 <= index && index <= count {
				sets[partSet{version, count}] = append(sets[partSet{version, count}], name)
			}
		case len(part) == 3 && part[1] == "compacted" && part[2] == "json":
			if last, ok := parseDigits(part[0], 20); ok && last > version {
				l.compactions[last] = append(l.compactions[last], version)
			}
		}
	}
	for set, names := range sets {
		if slices.Sort(names); int64(len(names)) == set.count {
			l.checkpoints[set.version] = append(l.checkpoints[set.version], checkpoint{set.version, names})
		}
	}
	for _, twins := range l.checkpoints {
		slices.SortFunc(twins, func(a, b checkpoint) int { return cmp.Compare(a.names[0], b.names[0]) })
	}
	slices.Sort(l.commits)
	return l
}

func (l *listing) hasCommit(version int64) bool {
	_, found := slices.BinarySearch(l.commits, version)
	return found
}

// startsAt reports whether a version can be built without the one before it.
func (l *listing) startsAt(version int64) bool {
	return version == 0 || l.checkpoints[version] != nil || l.compactions[version] != nil
}

// versions lists those at which some file of the log ends.
func (l *listing) versions() []int64 {
	versions := slices.Clone(l.commits)
	for version := range l.checkpoints {
		versions = append(versions, version)
	}
	for version := range l.compactions {
		versions = append(versions, version)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// route is the files that rebuild a version. The checkpoint has no names if it starts from nothing.
type route struct {
	checkpoint checkpoint
	segments   []segment
}

// route searches backwards for the newest checkpoint from which commits and compacted files lead to a version.
func (l *listing) route(version int64) (route, error) {
	// The first way found out of a version is the longest, since the search goes down. Only those by a compacted file are noted.
	leaps := map[int64]int64{}
	pending, lowest := []int64{version}, version
	reach := func(s segment) {
		if at, found := slices.BinarySearch(pending, s.first-1); !found {
			if pending = slices.Insert(pending, at, s.first-1); s.last > s.first {
				leaps[s.first-1] = s.last
			}
		}
	}
	for len(pending) > 0 {
		lowest, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if start, found := l.checkpointAt(lowest); found {
			r := route{checkpoint: start}
			for at := lowest; at < version; {
				s := segment{at + 1, max(leaps[at], at+1)}
				r.segments, at = append(r.segments, s), s.last
			}
			return r, nil
		}
		if l.hasCommit(lowest) {
			reach(segment{lowest, lowest})
		}
		for _, first := range l.compactions[lowest] {
			if s := (segment{first, lowest}); l.skipped[s.name()] == nil {
				reach(s)
			}
		}
	}
	return route{}, l.gapAt(lowest)
}

func (l *listing) checkpointAt(version int64) (checkpoint, bool) {
	for _, c := range l.checkpoints[version] {
		if l.skipped[c.names[0]] == nil {
			return c, true
		}
	}
	return checkpoint{version: beforeFirst}, version == beforeFirst
}

func (l *listing) gapAt(version int64) error {
	if len(l.commits) == 0 || version < l.commits[0] {
		return fmt.Errorf("the log no longer has commit %d or a usable checkpoint in its place", version)
	}
	return fmt.Errorf("the log has a gap: commit %d (%s/%s) is missing", version, logFolder, commitName(version))
}

// damage describes the files that were skipped.
func (l *listing) damage() []string {
	var phrases []string
	for _, name := range slices.Sorted(maps.Keys(l.skipped)) {
		kind := "checkpoint"
		if isCompacted(name) {
			kind = "compacted file"
		}
		phrases = append(phrases, fmt.Sprintf("a %s is unusable (%v)", kind, l.skipped[name]))
	}
	return phrases
}

// fileOf names a file that ends at one of the versions, a commit if there is one.
func (l *listing) fileOf(version int64) string {
	switch {
	case l.hasCommit(version):
	case l.checkpoints[version] != nil:
		return l.checkpoints[version][0].names[0]
	case l.compactions[version] != nil:
		return segment{l.compactions[version][0], version}.name()
	}
	return commitName(version)
}
