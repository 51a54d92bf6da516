// Package folder makes a table of one file, or of all the files of a folder or glob.
package folder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/procedure"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

const (
	parallelFooters = 32
	// A folder that loads within this time is never shown in part.
	patience = 150 * time.Millisecond
)

// New returns the table kind, to be given to explore.NewSession. It takes any listing, so it goes last.
func New() source.Connector { return kind{} }

type kind struct{}

func (kind) Name() string                { return "folder" }
func (kind) Handles(source.Listing) bool { return true }

func (kind) Procedures() []source.Procedure { return procedure.Common() }

func (kind) Open(ctx context.Context, listing source.Listing, opener source.FileOpener) (source.Table, error) {
	if err := refuseTableFormats(listing); err != nil {
		return nil, err
	}
	members, skipped, format, err := classify(ctx, listing, opener)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	t := &table{name: listing.Name, format: format, stop: stop, hasRows: make(chan struct{}), members: members, skipped: skipped}
	t.loading.work = func() error { return t.load(life, opener) }
	t.surveying.work = func() error { return t.survey(life, opener.(source.TextOpener)) }
	waited := time.NewTimer(patience)
	defer waited.Stop()
	done := t.begin(&t.loading)

	select {
	case <-done:
	case <-ctx.Done():
	case <-waited.C:
		select {
		case <-done:
		case <-ctx.Done():
		case <-t.hasRows:
		}
	}
	_, err = t.Preview()
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	// The table is still needed to say how it was read, and to read it otherwise.
	if _, malformed := errors.AsType[*source.MalformedRow](err); err != nil && !malformed {
		t.Close()
		return nil, err
	}
	return t, nil
}

// member is a file that may belong to the table.
type member struct {
	source.Entry
	// doubtful is set when only its content can tell.
	doubtful   bool
	partitions []partition

	loaded  bool
	foreign bool
	file    *source.DataFile
	schema  []vector.Field // until it has joined the union
}

type table struct {
	name, format string
	stop         context.CancelFunc
	hasRows      chan struct{}

	mu                 sync.Mutex
	loading, surveying job

	members []*member
	skipped []source.Skipped
	wanted  []string
	// merged counts the leading members in the union. Merging in order makes
	// the schema, and any conflict, the same however the reads interleave.
	merged   int
	union    union
	anyRows  bool
	snapshot *source.Snapshot // of the merged members; nil when out of date
}

func (t *table) load(ctx context.Context, opener source.FileOpener) error {
	atOnce := parallelFooters
	if t.format == filetype.CSV || t.format == filetype.JSON {
		atOnce = parallelHeads
	}
	err := pace.Parallel(ctx, len(t.members), atOnce, func(ctx context.Context, i int) error {
		m := t.members[i]
		if m.loaded {
			return nil
		}
		file, schema, err := opener.Describe(ctx, m.Object, t.format)
		_, foreign := errors.AsType[*source.ForeignError](err)
		if err != nil && (!foreign || !m.doubtful) {
			return err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		m.loaded, m.foreign, m.file, m.schema = true, foreign, file, schema
		return t.merge()
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		err = t.merge() // a conflict may have lost to the store's failure in an earlier run
	}
	if err == nil && !slices.ContainsFunc(t.members, func(m *member) bool { return !m.foreign }) {
		err = t.emptyError()
	}
	return err
}

func (t *table) emptyError() error {
	if len(t.skipped) == 0 {
		return fmt.Errorf("%s: the folder is empty", t.name)
	}
	return fmt.Errorf("%s: no table in the folder; skipped %d, such as %s (%s)",
		t.name, len(t.skipped), t.skipped[0].Path, t.skipped[0].Reason)
}

func (t *table) merge() error {
	for ; t.merged < len(t.members) && t.members[t.merged].loaded; t.merged++ {
		m := t.members[t.merged]
		t.snapshot = nil
		if m.foreign {
			t.skipped = append(t.skipped, source.Skipped{Path: m.Path, Reason: foreignReason})
			continue
		}
		if m.text() == nil {
			if err := t.union.add(m, m.schema); err != nil {
				return err
			}
		}
		m.schema = nil
		if !t.anyRows && m.file.Rows > 0 {
			t.anyRows = true
			close(t.hasRows)
		}
	}
	return nil
}

func (t *table) Snapshot(ctx context.Context) (*source.Snapshot, error) {
	snapshot, err := t.Head(ctx)
	if !edition.Full || err != nil || !snapshot.Partial {
		return snapshot, err
	}
	if err := t.await(ctx, &t.surveying); err != nil {
		return nil, err
	}
	return t.Preview()
}

func (t *table) Head(ctx context.Context) (*source.Snapshot, error) {
	if err := t.await(ctx, &t.loading); err != nil {
		return nil, err
	}
	return t.Preview()
}

func (t *table) Preview() (*source.Snapshot, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.loading.err
	if err == nil && !errors.Is(t.surveying.err, source.ErrUndelivered) {
		err = t.surveying.err
	}
	if err != nil || t.snapshot != nil {
		return t.snapshot, err
	}
	reading := t.reading()
	if reading.MalformedRows > 0 && !reading.Skipped {
		return nil, &reading.Malformed[0]
	}
	all, err := t.withText()
	if err != nil {
		return nil, err
	}
	keys := inferPartitions(t.members)
	schema, err := all.schema(keys)
	if err != nil {
		return nil, err
	}
	snapshot := &source.Snapshot{Schema: schema, Pending: len(t.members) - t.merged, Skipped: slices.Clone(t.skipped), Notices: reading.Notices}
	for _, m := range t.members[:t.merged] {
		if !m.foreign {
			file := *m.file
			file.Constants = keys.constants(m.partitions)
			if m.text() != nil {
				if err := all.conform(&file); err != nil {
					return nil, err
				}
			}
			snapshot.Files = append(snapshot.Files, &file)
		}
	}
	if reading.Partial {
		cutAtHead(snapshot)
		snapshot.Expect = t.expect
	}
	t.snapshot = snapshot
	return snapshot, nil
}

func (t *table) Close() { t.stop() }
