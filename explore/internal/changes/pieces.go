package changes

import (
	"slices"

	"lakeglass/explore/internal/source"
)

// kind is what a change row is. What leaves the table sorts before what enters it.
type kind uint8

const (
	deleted kind = iota
	preimage
	postimage
	inserted
	// asStated is the kind of a change data file, whose rows each state their own.
	asStated
)

var kindNames = [...]string{"delete", "update_preimage", "update_postimage", "insert"}

func (k kind) leaves() bool { return k <= preimage }
func (k kind) image() bool  { return k == preimage || k == postimage }

// plain is the kind of an image that has no partner.
func (k kind) plain() kind {
	if k.leaves() {
		return deleted
	}
	return inserted
}

// piece is some rows of one file that one commit removed, added or stated.
type piece struct {
	file   *source.DataFile
	commit *source.FileChanges
	kind   kind
}

// A position names a row of a feed: its piece, and then its place in the file.
type position int64

const rowBits = 38

func positionOf(piece int) position { return position(piece) << rowBits }
func (p position) piece() int       { return int(p >> rowBits) }
func (p position) row() uint64      { return uint64(p) & (1<<rowBits - 1) }

func (f *feed) versionOf(p position) int64 { return f.pieces[p.piece()].commit.Version }

// cut lists the pieces, commit by commit.
func (f *feed) cut() {
	var steady map[string]bool
	if f.Mode == NetChanges && !f.log.MovesUnknown {
		steady = steadyFiles(f.log.Commits)
	}
	isSteady := func(file *source.DataFile) bool { return steady[file.Object.Location] }
	for i := range f.log.Commits {
		commit := &f.log.Commits[i]
		switch removed, added := allFiles(commit); {
		case slices.ContainsFunc(removed, isSteady) || slices.ContainsFunc(added, isSteady):
			// Leaving a file out is sound only if all that moved in and out of it is seen.
			f.cutFiles(commit, slices.DeleteFunc(removed, isSteady), slices.DeleteFunc(added, isSteady))
		case f.tracked || len(commit.Stated) == 0 && !commit.Quiet:
			f.cutFiles(commit, commit.Removed, commit.Added)
		default:
			for _, file := range commit.Stated {
				f.add(commit, asStated, file)
			}
		}
	}
}

// allFiles includes what a commit only rearranged. A file that it listed again, as for new statistics, has not moved.
func allFiles(commit *source.FileChanges) (removed, added []*source.DataFile) {
	moved := commit.Moved
	if len(moved.Removed) == 0 {
		moved.Added = nil
	}
	return slices.Concat(commit.Removed, moved.Removed), slices.Concat(commit.Added, moved.Added)
}

// steadyFiles returns the files that some commits touched and left as they had found them, as a restore does.
func steadyFiles(commits []source.FileChanges) map[string]bool {
	before, steady := map[string]*source.DataFile{}, map[string]bool{}
	for i := range commits {
		removed, added := allFiles(&commits[i])
		for _, file := range removed {
			if _, seen := before[file.Object.Location]; !seen {
				before[file.Object.Location] = file
			}
			delete(steady, file.Object.Location)
		}
		for _, file := range added {
			old := before[file.Object.Location]
			if before[file.Object.Location] = old; old != nil && old.Deletes.Same(file.Deletes) {
				steady[file.Object.Location] = true
			}
		}
	}
	return steady
}

func sameLineage(a, b *source.Lineage) bool { return a == b || a != nil && b != nil && *a == *b }

func (f *feed) cutFiles(commit *source.FileChanges, removed, added []*source.DataFile) {
	again := make(map[string]*source.DataFile, len(added))
	for _, file := range added {
		again[file.Object.Location] = file
	}
	previous := map[*source.DataFile]*source.DataFile{}
	for _, old := range removed {
		if file := again[old.Object.Location]; file != nil && (!f.tracked || sameLineage(old.Lineage, file.Lineage)) {
			previous[file], old = old, difference(old, file)
		}
		f.add(commit, deleted, old)
	}
	for _, file := range added {
		if old := previous[file]; old != nil {
			file = difference(file, old)
		}
		f.add(commit, inserted, file)
	}
}

// difference returns the rows that a file has under one set of deletes and lacks under another, or nil if it is plain that there are none.
func difference(has, lacks *source.DataFile) *source.DataFile {
	if lacks.Deletes == nil || has.Deletes.Same(lacks.Deletes) {
		return nil
	}
	rows := *has
	rows.Only = lacks.Deletes
	return &rows
}

func (f *feed) add(commit *source.FileChanges, k kind, file *source.DataFile) {
	if file != nil {
		f.pieces = append(f.pieces, piece{file, commit, k})
	}
}

func (f *feed) distinctFiles() (files []*source.DataFile) {
	seen := make(map[string]bool, len(f.pieces))
	for _, p := range f.pieces {
		if !seen[p.file.Object.Location] {
			seen[p.file.Object.Location], files = true, append(files, p.file)
		}
	}
	return files
}

// oneSided marks the pieces that have nothing to cancel or pair with: those of
// a commit, or for net changes of a range, that only inserts or only deletes.
func (f *feed) oneSided() []bool {
	marks := make([]bool, len(f.pieces))
	for start, end := 0, 0; start < len(marks); start = end {
		first := f.pieces[start]
		alike := first.kind != asStated
		for ; end < len(marks) && (f.Mode == NetChanges || f.pieces[end].commit == first.commit); end++ {
			alike = alike && f.pieces[end].kind == first.kind
		}
		for i := start; i < end; i++ {
			marks[i] = alike
		}
	}
	return marks
}
