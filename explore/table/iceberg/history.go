package iceberg

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const (
	// countedSnapshots is how many of the newest snapshots are counted from their manifests. The others are taken at their summaries' word.
	countedSnapshots = 100
	// countingBytes is about how much a history may read of delete files, and of the data files that equality deletes apply to.
	countingBytes = 64 << 20
)

func (t *table) History(ctx context.Context) (*source.History, error) {
	st := t.state.Load()
	return cached(st.cache, st.metadata, func() (*source.History, int64, error) {
		history, err := st.history(ctx)
		return history, st.size, st.named(err)
	})
}

func (st *state) history(ctx context.Context) (*source.History, error) {
	commits := make([]source.Commit, len(st.Snapshots))
	byID := make(map[int64]*source.Commit, len(commits))
	for i, s := range st.Snapshots {
		if commits[i], byID[s.id()] = st.commit(s), &commits[i]; pace.Check(ctx) != nil {
			return nil, ctx.Err()
		}
	}
	for _, s := range st.ancestry(st.current) {
		byID[s.id()].Branch.Current = true
	}
	counted := st.Snapshots[max(len(commits)-countedSnapshots, 0):]
	c := &counter{state: st, allowance: countingBytes, deleted: map[string][]countedSet{}}
	for i, s := range slices.Backward(counted) {
		if (len(counted)-1-i)%overlap == 0 {
			st.readAhead(ctx, counted[max(i-overlap, 0):i+1])
		}
		err := c.count(ctx, s, byID[s.id()])
		if _, exceeded := errors.AsType[*memory.ExceededError](err); !c.goesOn(ctx, err) {
			return nil, c.stopped
		} else if err != nil && !exceeded {
			_, err = st.allFiles(ctx, s)
			if byID[s.id()].Unreadable = unreadable(err); !c.goesOn(ctx, err) {
				return nil, c.stopped
			}
		}
	}
	for i := range commits {
		commit := &commits[i]
		switch parent := byID[commit.Branch.Parent]; {
		case commit.Rows != unknown:
		case parent != nil && min(parent.Rows, commit.RowsAdded, commit.RowsRemoved) >= 0:
			commit.Rows = parent.Rows + commit.RowsAdded - commit.RowsRemoved
		case i >= len(commits)-len(counted):
			commit.Rows = c.total(ctx, st.Snapshots[i])
		}
	}
	return &source.History{Commits: commits, Notices: st.notices}, cmp.Or(ctx.Err(), c.stopped)
}

func (st *state) allFiles(ctx context.Context, s *snapshot) (*source.Snapshot, error) {
	outline, err := st.outline(ctx, s, st.schemaOf(s))
	if err != nil {
		return nil, err
	}
	return outline.List(ctx, source.Hint{})
}

// unreadable says in a word or two why a snapshot's files could not be listed.
func unreadable(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, fs.ErrNotExist):
		return "manifest missing"
	case errors.Is(err, errEncrypted):
		return "encrypted"
	}
	return "damaged or unsupported"
}

// commit describes a snapshot by its summary.
func (st *state) commit(s *snapshot) source.Commit {
	said := s.Summary
	c := source.Commit{
		Version: s.id(), Time: s.time(), Clock: clockName, Operation: said["operation"], User: said["trino_user"], DataChange: !s.rearranges(),
		Engine: cmp.Or(strings.TrimSpace(said["engine-name"]+" "+said["engine-version"]), said["iceberg-version"]),
		Branch: &source.Branch{Parent: s.parentID(), Refs: st.refs(s)},
	}
	for _, property := range source.Properties(said) {
		if _, err := strconv.ParseInt(property.Value, 10, 64); err == nil {
			c.Metrics = append(c.Metrics, property)
		} else if property.Name != "operation" {
			c.Parameters = append(c.Parameters, property)
		}
	}
	// A summary with totals leaves out the counts that are 0.
	number := func(name string) int64 {
		n, err := strconv.ParseInt(cmp.Or(said[name], "0"), 10, 64)
		if err != nil || said["total-records"] == "" {
			return unknown
		}
		return n
	}
	c.FilesAdded, c.FilesRemoved = number("added-data-files"), number("deleted-data-files")
	c.RowsAdded, c.RowsRemoved, c.Rows = number("added-records"), number("deleted-records"), number("total-records")
	if number("total-delete-files") != 0 {
		c.Rows = unknown
	}
	if (c.Rows == unknown || number("removed-delete-files") != 0) && c.Operation != "append" {
		c.RowsAdded, c.RowsRemoved = unknown, unknown
	}
	if parent := st.byID[s.parentID()]; parent != nil && st.schemaOf(parent) != st.schemaOf(s) {
		before, _ := st.schemaOf(parent).root()
		after, _ := st.schemaOf(s).root()
		c.SchemaChanged = before == nil || after == nil || before.typ == nil || after.typ == nil || !vector.EqualFields(before.typ.Fields, after.typ.Fields)
	}
	return c
}

// counter works out from their files what snapshots did.
type counter struct {
	*state
	allowance int64
	spent     bool
	// deleted remembers, by data file, the deletes that have been read.
	deleted map[string][]countedSet
	// stopped is the first passing error. It fails the history, which would otherwise be kept with counts missing.
	stopped error
}

func (c *counter) goesOn(ctx context.Context, err error) bool {
	if c.stopped == nil && isPassing(ctx, err) {
		c.stopped = cmp.Or(ctx.Err(), err)
	}
	return c.stopped == nil
}

type countedSet struct {
	set  *source.RowSet
	rows int64
}

func (c *counter) count(ctx context.Context, s *snapshot, commit *source.Commit) error {
	v, err := c.view(c.schemaOf(s))
	if err != nil {
		return err
	}
	d, err := c.diff(ctx, s, v)
	if err != nil {
		return err
	}
	commit.FilesAdded, commit.FilesRemoved, commit.RowsAdded, commit.RowsRemoved = 0, 0, 0, 0
	commit.DataChange = commit.DataChange && len(d.added)+len(d.removed) > 0
	added := make(map[string]*source.DataFile, len(d.added))
	for _, file := range d.added {
		added[file.Object.Location] = file
	}
	for _, old := range d.removed {
		file := added[old.Object.Location]
		if file == nil {
			commit.FilesRemoved, commit.RowsRemoved = commit.FilesRemoved+1, sum(commit.RowsRemoved, c.liveRows(ctx, old))
			continue
		}
		delete(added, old.Object.Location)
		if before, after := c.liveRows(ctx, old), c.liveRows(ctx, file); before == unknown || after == unknown {
			commit.RowsAdded, commit.RowsRemoved = unknown, unknown
		} else {
			commit.RowsAdded, commit.RowsRemoved = sum(commit.RowsAdded, max(after-before, 0)), sum(commit.RowsRemoved, max(before-after, 0))
		}
	}
	for _, file := range d.added {
		if added[file.Object.Location] != nil {
			commit.FilesAdded, commit.RowsAdded = commit.FilesAdded+1, sum(commit.RowsAdded, c.liveRows(ctx, file))
		}
	}
	commit.Rows = d.after.statedRows()
	return nil
}

// total counts a snapshot's rows file by file. Once that has taken more than the allowance, it is not tried again.
func (c *counter) total(ctx context.Context, s *snapshot) (rows int64) {
	if c.spent || c.stopped != nil {
		return unknown
	}
	listed, err := c.allFiles(ctx, s)
	if !c.goesOn(ctx, err) || err != nil {
		return unknown
	}
	for i := 0; i < len(listed.Files) && rows != unknown; i++ {
		rows = sum(rows, c.liveRows(ctx, listed.Files[i]))
	}
	c.spent = rows == unknown
	return rows
}

// liveRows reads a file's deletes if it must and the allowance lasts. Otherwise the number is unknown.
func (c *counter) liveRows(ctx context.Context, file *source.DataFile) int64 {
	const requestBytes = 64 << 10
	if rows := file.LiveRows(); rows != unknown {
		return rows
	}
	for _, known := range c.deleted[file.Object.Location] {
		if known.set.Same(file.Deletes) {
			return file.Rows - known.rows
		}
	}
	cost := int64(requestBytes)
	for _, d := range file.Deletes.Files {
		cost += d.Size
	}
	if slices.ContainsFunc(file.Deletes.Files, func(d *source.DeleteFile) bool { return d.Key != nil }) {
		cost += file.Size
	}
	if cost > c.allowance || cost < 0 || c.stopped != nil {
		return unknown
	}
	c.allowance -= cost
	deleted, err := c.files.Deleted(ctx, file)
	if err != nil {
		// A store's refusal of a file outside the folder does not pass.
		if c.paths.misses.Load() == 0 {
			c.goesOn(ctx, err)
		}
		return unknown
	}
	c.deleted[file.Object.Location] = append(c.deleted[file.Object.Location], countedSet{file.Deletes, deleted})
	return file.Rows - deleted
}
