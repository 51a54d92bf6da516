package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

const unknown = source.Unknown

// actions is what one file of the log says, less what readers have no use for.
type actions struct {
	// files has the adds and removes, in order.
	files      []*file
	changeData []*file
	sidecars   []string
	metadata   *metadata
	protocol   *protocol
	// clustering is the configuration of the domain delta.clustering, empty if that was removed.
	clustering *string
	info       commitInfo
	// expected is about how many files a checkpoint is going to add.
	expected int
	// newestFirst is set for a compacted file. It should name nothing twice, but some writers just join the commits, newest first.
	newestFirst bool
	// spelled is the length in JSON of all but the files and the commit's information.
	spelled int64
}

// file is an add, remove or cdc action.
type file struct {
	path string // decoded
	// partitions and stats are JSON objects, parsed when needed.
	partitions, stats string
	// These may be unknown. Rows counts deleted rows too.
	size, rows, baseRowID, rowVersion int64
	deletes                           *deletionVector
	isRemove, dataChange              bool

	// A timeline has the file from version born up to, but not in, version died.
	born, died         int64
	removalChangesData bool
	// view is the file as the engine last saw it, under the metadata viewOf.
	view   *source.DataFile
	viewOf *metadata
}

var blankFile = file{size: unknown, rows: unknown, baseRowID: unknown, rowVersion: unknown, dataChange: true}

// memory covers the file, its view with two spellings of the path, and its places in a timeline.
func (f *file) memory() int64 {
	size := 600 + 3*len(f.path) + len(f.partitions) + len(f.stats)
	if f.deletes != nil {
		size += 400 + 2*len(f.deletes.text)
	}
	return int64(size)
}

func (f *file) liveRows() int64 {
	if f.rows == unknown {
		return unknown
	}
	return f.rows - f.deletedRows()
}

func (f *file) deletedRows() int64 {
	if f.deletes == nil {
		return 0
	}
	return f.deletes.count
}

func (f *file) hasLineage() bool { return f.baseRowID != unknown && f.rowVersion != unknown }

func (a *actions) memory() int64 {
	size := 400 + int64(len(a.info.text)) + 4*a.spelled
	for _, files := range [][]*file{a.files, a.changeData} {
		for _, f := range files {
			size += f.memory()
		}
	}
	return size
}

var errEmpty = errors.New("it is empty")

// parseActions reserves in account as it goes. If the text is at fault, it also returns the actions before the fault.
func parseActions(ctx context.Context, text string, compacted bool, account *memory.Account) (*actions, error) {
	s, a := newScanner(strings.TrimPrefix(text, "\ufeff")), &actions{newestFirst: compacted}
	if s.ended() {
		return nil, errEmpty
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, errors.New("it is in UTF-16, but a log must be in UTF-8")
	}
	// An action takes copies of its text, and a struct.
	const structBytes, step = 256, 256 << 10
	unreserved := 0
	for line := 1; !s.ended(); line++ {
		if line%1024 == 0 && pace.Check(ctx) != nil {
			return nil, ctx.Err()
		}
		for name := range s.members() {
			start := s.at
			a.parse(name, s)
			if unreserved += structBytes + s.at - start; unreserved >= step && s.err == nil {
				if err := cmp.Or(pace.Check(ctx), account.Reserve(int64(unreserved))); err != nil {
					return nil, err
				}
				unreserved = 0
			}
		}
	}
	if compacted {
		a.dropSuperseded()
	}
	return a, s.err
}

// dropSuperseded keeps an action unless a newer one adds its path, or removes it with the same deletion vector.
func (a *actions) dropSuperseded() {
	type removal struct {
		path    string
		deletes vectorID
	}
	added, removed := map[string]bool{}, map[removal]bool{}
	a.files = slices.DeleteFunc(a.files, func(f *file) bool {
		own := removal{f.path, f.deletes.id()}
		superseded := added[f.path] || removed[own]
		if f.isRemove {
			removed[own] = true
		} else {
			added[f.path] = true
		}
		return superseded
	})
}

func (a *actions) parse(name string, s *scanner) {
	if s.null() {
		return
	}
	start := s.at
	switch name {
	case "add", "remove":
		f := parseFile(s)
		f.isRemove = name == "remove"
		a.files = append(a.files, f)
	case "cdc":
		a.changeData = append(a.changeData, parseFile(s))
	case "commitInfo":
		a.info = parseCommitInfo(s.raw())
	default:
		a.parseRare(name, s)
		a.spelled += int64(s.at - start)
	}
	if s.at-start > largestAction {
		s.fail(errLargeAction)
	}
}

func (a *actions) parseRare(name string, s *scanner) {
	switch name {
	case "metaData":
		if a.metadata == nil || !a.newestFirst {
			a.metadata = parseMetadata(s)
		}
	case "protocol":
		if a.protocol == nil || !a.newestFirst {
			a.protocol = parseProtocol(s)
		}
	case "domainMetadata":
		if domain := s.stringMap("domain", "configuration", "removed"); domain["domain"] == "delta.clustering" && (a.clustering == nil || !a.newestFirst) {
			if a.clustering = new(domain["configuration"]); domain["removed"] == "true" {
				*a.clustering = ""
			}
		}
	case "sidecar":
		a.sidecars = append(a.sidecars, decodePath(s.stringMap("path")["path"]))
	}
}

func parseFile(s *scanner) *file {
	f := new(blankFile)
	for key := range s.members() {
		switch key {
		case "path":
			f.path = decodePath(s.string())
		case "partitionValues":
			if values := s.raw(); values != "{}" && values != "null" {
				f.partitions = strings.Clone(values)
			}
		case "size":
			f.size = s.integer(unknown)
		case "dataChange":
			f.dataChange = s.boolean(true)
		case "stats":
			f.stats = s.loose()
		case "deletionVector":
			f.deletes = parseDeletionVector(s)
		case "baseRowId":
			f.baseRowID = s.integer(unknown)
		case "defaultRowCommitVersion":
			f.rowVersion = s.integer(unknown)
		}
	}
	if err := f.finish(); err != nil {
		s.fail(err)
	}
	return f
}

// finish takes the row count out of the statistics, and checks what the action says against itself.
func (f *file) finish() error {
	if stats := (scanner{text: f.stats}); stats.find("numRecords") {
		if f.rows = max(stats.integer(unknown), unknown); stats.ended() || f.rows > source.MaxFileRows {
			f.rows = unknown // the number may have been cut short, or is absurd
		}
	}
	switch {
	case f.path == "":
		return errors.New("a file action has no path")
	case f.deletes == nil:
	case f.deletes.count < 0:
		return fmt.Errorf("the deletion vector of %s has no cardinality", f.path)
	case f.deletes.count > source.MaxFileRows:
		return fmt.Errorf("the deletion vector of %s deletes %w", f.path, source.TooMany("rows", source.MaxFileRows))
	case f.rows != unknown && f.deletes.count > f.rows:
		return fmt.Errorf("%s has %d rows, but its deletion vector deletes %d", f.path, f.rows, f.deletes.count)
	}
	return nil
}

// commitInfo is free-form, so nothing in it is an error.
type commitInfo struct {
	text string
	// The times are in milliseconds, and 0 if not stated.
	timestamp, inCommitTimestamp int64
}

func parseCommitInfo(text string) commitInfo {
	info, s := commitInfo{text: strings.Clone(text)}, newScanner(text)
	for key := range s.members() {
		switch key {
		case "timestamp":
			info.timestamp, _ = strconv.ParseInt(s.raw(), 10, 64)
		case "inCommitTimestamp":
			info.inCommitTimestamp, _ = strconv.ParseInt(s.raw(), 10, 64)
		}
	}
	return info
}

// get returns the text of the value at a path, or "".
func (c commitInfo) get(path ...string) string {
	if s := newScanner(c.text); s.find(path...) {
		return s.loose()
	}
	return ""
}
