package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

var errOtherSchema = errors.New("choose a range on one side of that change")

// changeBuilder turns commits into a ChangeLog, in one schema.
type changeBuilder struct {
	folder  source.Folder
	target  *metadata
	checked map[*metadata]bool
	log     *source.ChangeLog
}

func newChangeBuilder(folder source.Folder, m *metadata) *changeBuilder {
	return &changeBuilder{folder, m, map[*metadata]bool{m: true}, &source.ChangeLog{Schema: m.root.typ.Fields, TracksRows: m.tracksRows()}}
}

// rawFeedState follows Delta, which shows its raw feed in the latest schema unless columns are mapped.
func rawFeedState(end, now state) state {
	if !end.metadata.isMapped() && now.check() == nil && !now.metadata.isMapped() {
		if dropped, err := compatible(end.metadata.root, now.metadata.root, ""); err == nil && dropped == nil {
			return now
		}
	}
	return end
}

func untracked(f *source.DataFile) bool { return f.Lineage == nil }

func (b *changeBuilder) add(ctx context.Context, s *step, made time.Time, quiet bool) error {
	if err := s.after.check(); err != nil {
		return fmt.Errorf("version %d: %w", s.version, err)
	}
	before := s.before
	if before.metadata == nil {
		before = s.after
	} else if err := before.check(); err != nil && len(s.removed) > 0 {
		return fmt.Errorf("version %d: %w", s.version-1, err)
	}
	commit := source.FileChanges{Version: s.version, Time: made, Quiet: quiet}
	var errs [3]error
	commit.Removed, commit.Moved.Removed, errs[0] = b.views(ctx, s.removed, before.metadata, func(f *file) bool { return f.removalChangesData })
	commit.Added, commit.Moved.Added, errs[1] = b.views(ctx, s.added, s.after.metadata, func(f *file) bool { return f.dataChange })
	commit.Stated, _, errs[2] = b.views(ctx, s.changeData, s.after.metadata, func(*file) bool { return true })
	if err := cmp.Or(errs[:]...); err != nil {
		return inCommit(s.version, err)
	}
	if !s.after.metadata.tracksRows() || slices.ContainsFunc(commit.Added, untracked) || slices.ContainsFunc(commit.Removed, untracked) {
		b.log.TracksRows = false
	}
	b.log.Commits = append(b.log.Commits, commit)
	return nil
}

// views maps files to the range's schema, and parts those that change rows from those that only move them.
func (b *changeBuilder) views(ctx context.Context, files []*file, writer *metadata, changesRows func(*file) bool) (changed, moved []*source.DataFile, err error) {
	if slices.ContainsFunc(files, changesRows) {
		if err := b.admit(writer); err != nil {
			return nil, nil, err
		}
	}
	return viewsOf(ctx, b.folder, b.target, writer, files, changesRows)
}

func viewsOf(ctx context.Context, folder source.Folder, target, writer *metadata, files []*file, changesRows func(*file) bool) (changed, moved []*source.DataFile, err error) {
	for i, f := range files {
		view, err := target.dataFile(f, writer, folder)
		if err == nil && i%1024 == 0 {
			err = pace.Check(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		if changesRows(f) {
			changed = append(changed, view)
		} else {
			moved = append(moved, view)
		}
	}
	return changed, moved, nil
}

// admit fails unless the range's schema can read the files of another.
func (b *changeBuilder) admit(writer *metadata) error {
	if b.checked[writer] {
		return nil
	}
	b.checked[writer] = true
	dropped, err := compatible(writer.root, b.target.root, "")
	if err != nil {
		return fmt.Errorf("it has rows of an earlier schema, in which %w; %w", err, errOtherSchema)
	}
	for _, name := range dropped {
		notice := fmt.Sprintf("Column %q of %s was dropped within this range, so its values and changes are not shown.", name, b.folder.Name())
		if !slices.Contains(b.log.Notices, notice) {
			b.log.Notices = append(b.log.Notices, notice)
		}
	}
	return nil
}

// compatible checks that what was written as old reads as now, and names the members that now lacks.
func compatible(old, now *column, name string) (dropped []string, err error) {
	if old.typ.Kind != now.typ.Kind || len(old.members) == 0 {
		if !widens(old.typ, now.typ) {
			return nil, fmt.Errorf("column %q is %s, not %s", name, old.typ, now.typ)
		}
		return nil, nil
	}
	for _, member := range old.members {
		path := member.name
		if name != "" {
			path = name + "." + path
		}
		heir := now.storedMember(member.stored)
		if heir == nil && now.member(member.name) != nil {
			return nil, fmt.Errorf("%q is another column of the same name", path)
		} else if heir == nil {
			dropped = append(dropped, path)
			continue
		}
		below, err := compatible(member, heir, path)
		if err != nil {
			return nil, err
		}
		dropped = append(dropped, below...)
	}
	return dropped, nil
}

// isQuiet recognises a MERGE that rewrote files but changed no row, which Spark leaves out of its feed.
func (s *step) isQuiet() bool {
	return len(s.changeData) == 0 && s.info.get("operation") == "MERGE" && !slices.ContainsFunc([]string{"Inserted", "Updated", "Deleted"}, func(what string) bool {
		return s.info.get("operationMetrics", "numTargetRows"+what) != "0"
	})
}
