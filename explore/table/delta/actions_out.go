package delta

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"lakeglass/internal/deltalog"
)

// Log gives the table's actions to the server, which offers them over Delta Sharing.
func (t *table) Log() deltalog.Log { return openLog{t} }

type openLog struct{ *table }

func (l openLog) Latest() int64 { return l.published.Load().version }

// locked runs work with the clock read.
func (l openLog) locked(ctx context.Context, work func() error) error {
	if err := l.lock(ctx); err != nil {
		return err
	}
	defer l.unlock()
	if err := l.readClock(ctx); err != nil {
		return l.named(err)
	}
	return work()
}

func (l openLog) Until(ctx context.Context, when time.Time) (version int64, err error) {
	err = l.locked(ctx, func() error {
		version, _, err = l.versionAt(ctx, when)
		return err
	})
	return version, err
}

func (l openLog) Since(ctx context.Context, when time.Time) (version int64, err error) {
	err = l.locked(ctx, func() error {
		version, err = l.versionSince(ctx, when)
		return err
	})
	return version, err
}

func (l openLog) State(ctx context.Context, version int64, withFiles bool) (commit deltalog.Commit, err error) {
	err = l.locked(ctx, func() error {
		if err := l.checkRange(ctx, version); err != nil {
			return err
		}
		line, err := l.timeline(ctx, version, version)
		if err == nil {
			commit, err = l.commitOf(version, line.state(version))
		}
		if err == nil && withFiles {
			commit.Added, err = filesOut(line.files, func(f *file) bool { return f.born <= version && version < f.died })
		}
		if err != nil {
			return l.refuseVersion(ctx, version, err)
		}
		return nil
	})
	return commit, err
}

func (l openLog) Commits(ctx context.Context, first, last int64) (commits []deltalog.Commit, err error) {
	err = l.locked(ctx, func() error {
		if err := cmp.Or(l.checkRange(ctx, first), l.checkRange(ctx, last)); err != nil {
			return err
		}
		steps, _, err := l.steps(ctx, first, last)
		for i := 0; i < len(steps) && err == nil; i++ {
			var commit deltalog.Commit
			if commit, err = l.stepOut(steps[i]); i > 0 && steps[i].after.protocol == steps[i-1].after.protocol {
				commit.Protocol = commits[i-1].Protocol
			}
			if i > 0 && steps[i].after.metadata == steps[i-1].after.metadata {
				commit.Metadata = commits[i-1].Metadata
			}
			commits = append(commits, commit)
		}
		if err != nil {
			return l.refuse(ctx, fmt.Errorf("the changes of versions %d to %d cannot be read: %w", first, last, err))
		}
		return nil
	})
	return commits, err
}

func (l openLog) stepOut(s *step) (commit deltalog.Commit, err error) {
	var errs [4]error
	commit, errs[0] = l.commitOf(s.version, s.after)
	commit.Added, errs[1] = filesOut(s.added, func(f *file) bool { return f.dataChange })
	commit.Removed, errs[2] = filesOut(s.removed, func(f *file) bool { return f.removalChangesData })
	commit.ChangeData, errs[3] = filesOut(s.changeData, func(*file) bool { return true })
	commit.Quiet = s.isQuiet()
	return commit, cmp.Or(errs[:]...)
}

func (l openLog) commitOf(version int64, s state) (deltalog.Commit, error) {
	if err := s.check(); err != nil {
		return deltalog.Commit{}, err
	}
	p, m := s.protocol, s.metadata
	commit := deltalog.Commit{
		Version:  version,
		Protocol: &deltalog.Protocol{MinReaderVersion: int(p.readerVersion), MinWriterVersion: int(p.writerVersion)},
		Metadata: &deltalog.Metadata{
			ID: m.id, Name: m.name, Description: m.description, Schema: m.schema, CreatedTime: m.created,
			Format:           deltalog.Format{Provider: "parquet", Options: map[string]string{}},
			PartitionColumns: append([]string{}, m.partitionNames...), Configuration: map[string]string{},
		},
	}
	maps.Copy(commit.Metadata.Configuration, m.properties)
	if p.readerVersion >= 3 {
		commit.Protocol.ReaderFeatures = append([]string{}, p.readerFeatures...)
	}
	if p.writerVersion >= 7 {
		commit.Protocol.WriterFeatures = append([]string{}, p.writerFeatures...)
	}
	commit.Time, _ = l.clock.of(version)
	return commit, nil
}

func filesOut(files []*file, wanted func(*file) bool) (out []deltalog.File, err error) {
	for _, f := range files {
		if !wanted(f) {
			continue
		}
		action := deltalog.File{Path: f.path, Size: f.size, Stats: f.stats, PartitionValues: map[string]*string{}}
		if f.stats == "" && f.rows != unknown {
			action.Stats = fmt.Sprintf(`{"numRecords":%d}`, f.rows)
		}
		values := newScanner(f.partitions)
		for column := range values.members() {
			if action.PartitionValues[column] = nil; !values.null() {
				action.PartitionValues[column] = new(values.loose())
			}
		}
		if f.hasLineage() {
			action.BaseRowID, action.RowVersion = new(f.baseRowID), new(f.rowVersion)
		}
		if d := f.deletes; d != nil {
			action.DeletionVector = &deltalog.DeletionVector{Storage: deltalog.Inline, Location: d.text, Size: d.size, Cardinality: d.count}
			if path, err := d.path(); err != nil {
				return nil, fmt.Errorf("the deletion vector of %s: %w", f.path, err)
			} else if path != "" {
				action.DeletionVector.Storage, action.DeletionVector.Location, action.DeletionVector.Offset = deltalog.AtPath, path, new(d.offset)
			}
		}
		out = append(out, action)
	}
	return out, nil
}
