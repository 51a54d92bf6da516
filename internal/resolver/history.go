package resolver

import (
	"context"
	"encoding/json"
	"fmt"
	"sort"
	"time"

	"lakeglass/share"
)

// The protocol has no history, so it is worked out from the files of each commit. These bound what that costs a provider.
const (
	mostCommits = 1000
	// mostLookups is how many single versions are asked for, to date a commit without files or count the rows of a removed one.
	mostLookups = 50
)

const unknown = -1

// summary is a commit as DESCRIBE HISTORY shows it. Counts may be unknown.
type summary struct {
	FilesAdded    int64 `json:"filesAdded"`
	FilesRemoved  int64 `json:"filesRemoved"`
	RowsAdded     int64 `json:"rowsAdded"`
	RowsRemoved   int64 `json:"rowsRemoved"`
	Rows          int64 `json:"rows"`
	DataChange    bool  `json:"dataChange"`
	SchemaChanged bool  `json:"schemaChanged"`
	time          time.Time
}

// survey is the commits summarised so far, which later questions only add to.
type survey struct {
	tableID string
	first   int64
	commits []summary
	notices []string
	// schema is the last commit's, and rows has the stored rows of the files that are known.
	schema string
	rows   map[string]int64
}

func (s *survey) next() int64 { return s.first + int64(len(s.commits)) }

func (w *Whole) history(ctx context.Context, latest int64) ([]byte, error) {
	head, err := w.head(ctx)
	if err == nil {
		err = w.surveying.Take(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer w.surveying.Give()
	latest = min(latest, head.Version)
	s := &w.survey
	if s.rows == nil || s.tableID != head.ID || latest < s.first || head.Version < s.next()-1 || latest >= s.first+2*mostCommits {
		err = w.startSurvey(ctx, head.ID, latest)
	}
	if err == nil {
		err = w.extendSurvey(ctx, latest)
	}
	if err != nil {
		*s = survey{}
		return nil, err
	}
	var a answer
	a.section(info{Version: latest, Notices: s.notices})
	for i, commit := range s.commits[:latest+1-s.first] {
		a.section(info{Version: s.first + int64(i), Timestamp: milliseconds(commit.time), summary: &commit})
	}
	return a.Bytes(), nil
}

// startSurvey finds the first version that is shared, by bisection since the protocol does not say.
func (w *Whole) startSurvey(ctx context.Context, tableID string, latest int64) (err error) {
	if _, err := w.peek(ctx, share.AtVersion(latest)); declined(err) {
		return noHistory{latest, err}
	} else if err != nil {
		return err
	}
	isShared := func(version int64) bool {
		_, refusal := w.peek(ctx, share.AtVersion(version))
		if !declined(refusal) && err == nil {
			err = refusal
		}
		return !declined(refusal)
	}
	w.survey = survey{tableID: tableID, first: max(latest+1-mostCommits, 0), rows: map[string]int64{}}
	s := &w.survey
	if s.first < latest && !isShared(s.first) {
		s.first += int64(sort.Search(int(latest-s.first), func(i int) bool { return isShared(s.first + int64(i)) }))
		s.notices = []string{fmt.Sprintf("The provider shares the history of %s from version %d on.", w.Name(), s.first)}
	} else if s.first > 0 {
		s.notices = []string{fmt.Sprintf("The commits of %s before version %d are not listed, to spare its provider. They may still be read by their numbers.", w.Name(), s.first)}
	}
	return err
}

func (w *Whole) extendSurvey(ctx context.Context, latest int64) error {
	s, lookups := &w.survey, mostLookups
	start := len(s.commits)
	for first := s.next(); first <= latest; first = s.next() {
		last := min(first+commitsAtOnce-1, latest)
		commits, err := readStretch(ctx, w.Commits, first, last)
		if declined(err) {
			s.addUnlisted(last, fmt.Sprintf("The provider does not list what the commits of %s did: %v.", w.Name(), err))
			continue
		} else if err != nil {
			return err
		}
		for version := first; version <= last; version++ {
			if err := w.addCommit(ctx, commits.files[version], commits.stateAt(version).Schema, &lookups); err != nil {
				return err
			}
		}
	}
	for i := len(s.commits) - 1; i >= start && lookups > 0; i-- {
		if commit := &s.commits[i]; commit.time.IsZero() {
			var err error
			if commit.time, err = w.timeOf(ctx, s.first+int64(i)); err != nil {
				return err
			}
			lookups--
		}
	}
	return nil
}

func (s *survey) addUnlisted(last int64, notice string) {
	for s.next() <= last {
		s.commits = append(s.commits, summary{unknown, unknown, unknown, unknown, unknown, true, false, time.Time{}})
	}
	if s.schema = ""; len(s.notices) < 2 {
		s.notices = append(s.notices, notice)
	}
}

// addCommit counts as a local table does: a file that only got another deletion vector counts by the difference.
func (w *Whole) addCommit(ctx context.Context, files []share.File, schema string, lookups *int) error {
	s, removed := &w.survey, map[string]share.File{}
	c := summary{DataChange: len(files) > 0, SchemaChanged: s.schema != "" && !sameColumns(s.schema, schema), Rows: unknown}
	for _, f := range files {
		if c.time = f.Time; f.Action == share.Removed {
			removed[f.ID] = f
		}
		s.learn(f)
	}
	for _, f := range files {
		if old, again := removed[f.ID]; f.Action == share.Added && again {
			deleted := deletedRows(f) - deletedRows(old)
			c.RowsAdded, c.RowsRemoved = sum(c.RowsAdded, max(-deleted, 0)), sum(c.RowsRemoved, max(deleted, 0))
			delete(removed, f.ID)
		} else if f.Action == share.Added {
			c.FilesAdded, c.RowsAdded = c.FilesAdded+1, sum(c.RowsAdded, s.liveRows(f))
		}
	}
	for _, f := range removed {
		c.FilesRemoved, c.RowsRemoved = c.FilesRemoved+1, sum(c.RowsRemoved, s.liveRows(f))
	}
	err := w.total(ctx, &c, lookups)
	s.commits, s.schema = append(s.commits, c), schema
	return err
}

// total sets the rows after the next commit. If it removed files that were not seen added, as after a compaction,
// their rows follow from the totals: a file's id may differ between a provider's versions and its commits.
func (w *Whole) total(ctx context.Context, c *summary, lookups *int) (err error) {
	s, before := &w.survey, int64(0)
	if len(s.commits) > 0 {
		before = s.commits[len(s.commits)-1].Rows
	} else if s.first > 0 {
		before = unknown
	}
	grown := sum(before, c.RowsAdded)
	if grown != unknown && c.RowsRemoved != unknown {
		c.Rows = grown - c.RowsRemoved
	} else if grown != unknown || len(s.commits) == 0 {
		if c.Rows, err = w.lookUp(ctx, s.next(), lookups); grown != unknown && c.Rows != unknown && c.Rows <= grown {
			c.RowsRemoved = grown - c.Rows
		}
	}
	return err
}

// lookUp learns the rows of a version's files, and returns their total.
func (w *Whole) lookUp(ctx context.Context, version int64, lookups *int) (total int64, err error) {
	if *lookups <= 0 {
		return unknown, nil
	}
	*lookups--
	files, err := w.filesAt(ctx, version)
	if declined(err) {
		return unknown, nil
	}
	for _, f := range files {
		w.survey.learn(f)
		total = sum(total, w.survey.liveRows(f))
	}
	return total, err
}

func (s *survey) learn(f share.File) {
	var stats struct {
		Rows *int64 `json:"numRecords"`
	}
	if json.Unmarshal([]byte(f.Stats), &stats) == nil && stats.Rows != nil && *stats.Rows >= deletedRows(f) {
		s.rows[f.ID] = *stats.Rows
	}
}

func (s *survey) liveRows(f share.File) int64 {
	if rows, known := s.rows[f.ID]; known {
		return rows - deletedRows(f)
	}
	return unknown
}

func deletedRows(f share.File) int64 {
	if f.Deletes == nil {
		return 0
	}
	return f.Deletes.Rows
}

func sum(a, b int64) int64 {
	if a == unknown || b == unknown {
		return unknown
	}
	return a + b
}

// sameColumns compares names and types, and not comments or other metadata.
func sameColumns(a, b string) bool { return a == b || shapeOf(a) == shapeOf(b) }

func shapeOf(schema string) string {
	var parsed any
	_ = json.Unmarshal([]byte(schema), &parsed) // the engine reports a damaged one
	var strip func(node any)
	strip = func(node any) {
		switch n := node.(type) {
		case []any:
			for _, item := range n {
				strip(item)
			}
		case map[string]any:
			for _, key := range []string{"metadata", "nullable", "containsNull", "valueContainsNull"} {
				delete(n, key)
			}
			for _, value := range n {
				strip(value)
			}
		}
	}
	strip(parsed)
	return fmt.Sprint(parsed)
}
