package iceberg

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// span is a run of snapshots, each the parent of the next. It may be empty.
type span struct {
	snapshots []*snapshot
	schema    *schema
	// end is the snapshot that the range was asked to end at, or nil if the table has none.
	end     *snapshot
	notices []string
}

func (t *table) Changes(ctx context.Context, request source.ChangeRequest) (*source.ChangeLog, error) {
	st := t.state.Load()
	run, err := st.span(request)
	if err != nil {
		return nil, st.named(err)
	}
	log, err := st.changeLog(ctx, run)
	return log, st.named(err)
}

func (st *state) span(request source.ChangeRequest) (run span, err error) {
	run = span{end: st.current, schema: st.schemaOf(nil)}
	if request.To != nil {
		if run.end, run.schema, err = st.resolve(*request.To); err != nil {
			return run, err
		}
	}
	line := st.ancestry(run.end)
	var start int
	if from := request.From; from.ByTime {
		start, err = since(line, from, request.To)
		if start < len(line) && err == nil {
			run.notices = st.sinceNotices(line, start, from)
		}
	} else {
		start, err = st.placeIn(line, from)
	}
	if request.From.Exclusive {
		start++
	}
	if request.To != nil && request.To.Exclusive {
		line = line[:len(line)-1]
	}
	if err == nil {
		run.snapshots = line[min(start, len(line)):]
	}
	return run, err
}

// since returns the place of the first snapshot at or after a time.
func since(line []*snapshot, from source.Point, to *source.Point) (int, error) {
	if start := slices.IndexFunc(line, func(s *snapshot) bool { return !s.time().Before(from.Time) }); start >= 0 {
		return start, nil
	}
	// Two times in order may have no snapshot between them.
	if len(line) == 0 || to != nil && to.ByTime && !to.Time.Before(from.Time) {
		return len(line), nil
	}
	last := line[len(line)-1]
	return 0, fmt.Errorf("the range starts at %s, after its end at snapshot %d, of %s", spellTime(from.Time), last.id(), spellTime(last.time()))
}

func (st *state) sinceNotices(line []*snapshot, start int, from source.Point) []string {
	s, name := line[start], st.home.name
	notices := []string{fmt.Sprintf("The first snapshot of %s since %s is %d, of %s.", name, spellTime(from.Time), s.id(), spellTime(s.time()))}
	if start == 0 && s.parentID() != unknown && from.Time.Before(s.time()) {
		notices = append(notices, fmt.Sprintf("The snapshots of %s before %d have expired, so any of their changes are missing.", name, s.id()))
	}
	return notices
}

// placeIn finds where a range starts among the ancestors of its end. An exclusive start may be the expired parent of them all, at -1.
func (st *state) placeIn(line []*snapshot, from source.Point) (int, error) {
	if id, ok := idOf(from); ok && from.Exclusive && len(line) > 0 && id == line[0].parentID() {
		return -1, nil
	}
	s, _, err := st.resolve(from)
	if err != nil {
		return 0, err
	} else if len(line) == 0 {
		return 0, errors.New("it has no current snapshot, so the range needs an end")
	}
	end, own := line[len(line)-1], st.ancestry(s)
	switch at := slices.Index(line, s); {
	case at >= 0:
		return at, nil
	case slices.Contains(own, end):
		return 0, fmt.Errorf("the range starts at snapshot %d, after its end at snapshot %d", s.id(), end.id())
	case own[0] != line[0]:
		return 0, fmt.Errorf("no line of snapshots leads from %d to %d: some between them have expired, or the table was replaced", s.id(), end.id())
	}
	shared := 0
	for own[shared+1] == line[shared+1] {
		shared++
	}
	return 0, fmt.Errorf("snapshot %d is no ancestor of %d: it is on another branch, or was rolled back; both descend from %d", s.id(), end.id(), line[shared].id())
}

func (st *state) changeLog(ctx context.Context, run span) (*source.ChangeLog, error) {
	v, err := st.view(run.schema)
	if err != nil {
		return nil, err
	}
	log := &source.ChangeLog{
		Schema: v.root.typ.Fields, Key: v.key(), Notices: slices.Concat(st.noticesOf(v), run.notices),
		TracksRows: st.Format >= 3 && (run.end == nil || run.end.FirstRowID != nil),
		ID:         fmt.Sprintf("%s %q schema %d", st.folder.Object(st.path, st.UUID).ID(), st.witness, run.schema.ID),
	}
	if n := len(run.snapshots); n > 0 {
		log.ID += fmt.Sprintf(" %d-%d", run.snapshots[0].id(), run.snapshots[n-1].id())
	}
	held := st.files.Budget().NewAccount()
	defer held.Close()
	for i, s := range run.snapshots {
		if i%overlap == 0 {
			st.readAhead(ctx, run.snapshots[i:min(i+overlap, len(run.snapshots))])
		}
		d, err := st.diff(ctx, s, v)
		if err != nil {
			return nil, err
		}
		commit, files := source.FileChanges{Version: s.id(), Time: s.time()}, slices.Concat(d.removed, d.added)
		var size int64
		for _, file := range files {
			size += sizeOf(file)
		}
		if err := held.Reserve(size); err != nil {
			return nil, fmt.Errorf("listing the changed files went %w; ask for fewer snapshots, or allow more memory", err)
		}
		untracked := slices.ContainsFunc(files, func(file *source.DataFile) bool { return file.Lineage == nil })
		switch err := checkFormats(files); {
		case s.rearranges() && (err != nil || untracked && log.TracksRows):
			log.MovesUnknown = true
		case s.rearranges():
			commit.Moved.Removed, commit.Moved.Added = d.removed, d.added
		case err != nil:
			return nil, err
		default:
			commit.Removed, commit.Added, log.TracksRows = d.removed, d.added, log.TracksRows && !untracked
		}
		log.Commits = append(log.Commits, commit)
	}
	return log, nil
}

// readAhead fetches the lists of several snapshots at once. An error is left for the snapshot that meets it.
func (st *state) readAhead(ctx context.Context, snapshots []*snapshot) {
	_ = pace.Parallel(ctx, len(snapshots), overlap, func(ctx context.Context, i int) error {
		_, _ = st.manifests(ctx, snapshots[i])
		return nil
	})
}
