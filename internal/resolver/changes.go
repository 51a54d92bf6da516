package resolver

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"lakeglass/share"
)

const (
	// commitsAtOnce keeps each request within what providers advise.
	commitsAtOnce = 100
	// A range takes many answers, so the client's limits on one do not bound it. Its length may come from the provider.
	longestRange   = 100_000
	mostRangeFiles = 2_000_000
)

// A stretch is what some commits did. Its files are in no order.
type stretch struct {
	// states starts with that of the first commit.
	states []share.State
	files  map[int64][]share.File
}

func (s *stretch) stateAt(version int64) share.State {
	after := sort.Search(len(s.states), func(i int) bool { return s.states[i].Version > version })
	return s.states[max(after-1, 0)]
}

type rangeQuery func(ctx context.Context, first, last int64) (*share.Listing, error)

func (w *Whole) feed(ctx context.Context, first, last int64) (*share.Listing, error) {
	return w.Changes(ctx, share.AtVersion(first), share.AtVersion(last))
}

func readStretch(ctx context.Context, query rangeQuery, first, last int64) (*stretch, error) {
	s := &stretch{files: map[int64][]share.File{}}
	for kept := 0; first <= last; first += commitsAtOnce {
		listing, err := query(ctx, first, min(first+commitsAtOnce-1, last))
		if err != nil {
			return nil, err
		}
		if kept += len(listing.Files); kept > mostRangeFiles {
			return nil, fmt.Errorf("these commits touch over %d files, which is more than Lakeglass takes at once; ask for a shorter range", mostRangeFiles)
		}
		s.states = append(append(s.states, listing.State), listing.Later...)
		for _, f := range listing.Files {
			s.files[f.Version] = append(s.files[f.Version], f)
		}
	}
	return s, nil
}

// bounds follows the rules of a local table. If the range has no commits, last is just before first.
func (w *Whole) bounds(ctx context.Context, from, to point) (first, last int64, notices []string, err error) {
	head, err := w.head(ctx)
	if err != nil {
		return 0, 0, nil, err
	}
	if first, last = from.version, to.version; from.time != nil {
		if first, err = w.VersionSince(ctx, *from.time); err != nil {
			return 0, 0, nil, w.explain(ctx, err, "no commit since %s can be read", spellTime(*from.time))
		}
		notices = append(notices, fmt.Sprintf("The first commit of %s since %s that its provider has is version %d.", w.Name(), spellTime(*from.time), first))
	}
	if to.time != nil {
		var notice string
		if last, notice, err = w.versionAt(ctx, *to.time); err != nil {
			return 0, 0, nil, err
		}
		notices, head.Version = append(notices, notice), max(head.Version, last)
	}
	for _, version := range []int64{first, last} {
		if version < 0 || version > head.Version {
			return 0, 0, nil, fmt.Errorf("there is no version %d; the latest is %d", version, head.Version)
		}
	}
	if between := from.time != nil && to.time != nil && !to.time.Before(*from.time); first > last && !between {
		return 0, 0, nil, fmt.Errorf("the range starts at version %d, after its end at version %d", first, last)
	}
	if from.exclusive {
		first++
	}
	if to.exclusive {
		last--
	}
	return min(first, last+1), last, notices, nil
}

func (w *Whole) changes(ctx context.Context, from, to point) ([]byte, error) {
	first, last, notices, err := w.bounds(ctx, from, to)
	if err != nil {
		return nil, err
	}
	if last-first >= longestRange {
		return nil, fmt.Errorf("versions %d to %d are over %d commits, which is more than Lakeglass takes at once; ask for a shorter range", first, last, longestRange)
	}
	a, err := w.commits(ctx, first, last, notices)
	if err != nil {
		return nil, w.explain(ctx, err, "the changes of versions %d to %d cannot be read", first, last)
	}
	return a.Bytes(), nil
}

func (w *Whole) commits(ctx context.Context, first, last int64, notices []string) (*answer, error) {
	a := &answer{}
	if first > last {
		listing, err := w.peek(ctx, share.AtVersion(max(last, 0)))
		if err == nil {
			a.section(info{Version: last, Notices: notices})
			a.state(listing.State)
		}
		return a, err
	}
	opening := info{Version: first - 1, Notices: notices}
	s, err := readStretch(ctx, w.Commits, first, last)
	var quiet map[int64]bool
	if declined(err) {
		// Some providers share the feed and no other history.
		if feed, feedErr := readStretch(ctx, w.feed, first, last); feedErr == nil {
			s, err, opening.FeedOnly = feed, nil, true
		}
	} else if err == nil {
		quiet, err = w.addChangeData(ctx, s, first, last)
	}
	if err != nil {
		return nil, err
	}
	before, err := w.stateBefore(ctx, s, first)
	if err != nil {
		return nil, err
	}
	a.section(opening)
	a.state(before)
	for version := first; version <= last; version++ {
		files, about := s.files[version], info{Version: version, Quiet: quiet[version]}
		if len(files) > 0 {
			about.Timestamp = milliseconds(files[0].Time)
		}
		a.section(about)
		if err := w.completeRemoved(ctx, files, before); err != nil {
			return nil, err
		}
		if before = s.stateAt(version); before.Version == version {
			a.state(before)
		}
		if err := a.files(ctx, w.Table, files); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func hasFeed(s share.State) bool {
	return strings.EqualFold(s.Properties["delta.enableChangeDataFeed"], "true") || strings.EqualFold(s.Properties["enableChangeDataFeed"], "true")
}

func has(files []share.File, action share.Action) bool {
	return slices.ContainsFunc(files, func(f share.File) bool { return f.Action == action })
}

// addChangeData asks for the feed of each run of commits that have it enabled, so that a shared
// table gives the changes that a local one would. It returns the commits that the feed leaves out.
func (w *Whole) addChangeData(ctx context.Context, s *stretch, first, last int64) (quiet map[int64]bool, err error) {
	quiet = map[int64]bool{}
	for start, end := first, first; start <= last; start = end {
		enabled := hasFeed(s.stateAt(start))
		for end <= last && hasFeed(s.stateAt(end)) == enabled {
			end++
		}
		if !enabled {
			continue
		}
		feed, err := readStretch(ctx, w.feed, start, end-1)
		if declined(err) {
			continue // the files say the same, less which rows were updates
		} else if err != nil {
			return nil, err
		}
		for version := start; version < end; version++ {
			quiet[version] = len(feed.files[version]) == 0 && has(s.files[version], share.Removed) && has(s.files[version], share.Added)
			s.files[version] = append(s.files[version], slices.DeleteFunc(feed.files[version], func(f share.File) bool { return f.Action != share.ChangeData })...)
		}
	}
	return quiet, nil
}

// stateBefore is how the files that the first commit removes were written. It is that commit's own if the provider shares nothing earlier.
func (w *Whole) stateBefore(ctx context.Context, s *stretch, first int64) (share.State, error) {
	if first == 0 || !has(s.files[first], share.Removed) {
		return s.states[0], nil
	}
	earlier, err := w.peek(ctx, share.AtVersion(first-1))
	if declined(err) {
		return s.states[0], nil
	} else if err != nil {
		return share.State{}, err
	}
	return earlier.State, nil
}

// completeRemoved finds the partition values that old writers leave out of a remove action.
func (w *Whole) completeRemoved(ctx context.Context, files []share.File, before share.State) error {
	var held map[string]share.File
	for i, f := range files {
		if f.Action != share.Removed || len(before.PartitionColumns) == 0 || len(f.PartitionValues) > 0 {
			continue
		}
		if held == nil {
			var err error
			if held, err = w.filesAt(ctx, f.Version-1); err != nil {
				return err
			}
		}
		old, found := held[f.ID]
		if !found {
			return fmt.Errorf("commit %d removes a file whose partition values the provider does not give", f.Version)
		}
		files[i].PartitionValues, files[i].Size = old.PartitionValues, old.Size
	}
	return nil
}

func (w *Whole) filesAt(ctx context.Context, version int64) (map[string]share.File, error) {
	listing, err := w.Query(ctx, share.Query{At: share.AtVersion(version)})
	if err != nil {
		return nil, err
	}
	w.noteTime(listing)
	byID := make(map[string]share.File, len(listing.Files))
	for _, f := range listing.Files {
		byID[f.ID] = f
	}
	return byID, nil
}
