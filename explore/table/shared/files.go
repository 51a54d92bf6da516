package shared

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/resolver"
)

// folder is one table. A file's location is the table's place in the store, a slash, and the file's id.
type folder struct {
	store, prefix, name string
	table               resolver.Table
}

var _ source.ResolvedFolder = (*folder)(nil)

func (s *store) add(name string, table resolver.Table) *folder {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.tables = append(s.tables, table)
	return &folder{s.Name(), strconv.Itoa(len(s.tables)-1) + "/", name, table}
}

func (f *folder) Name() string { return f.name }

func (f *folder) List(context.Context, string) ([]string, error) { return nil, errors.ErrUnsupported }

func (f *folder) Modified(context.Context, string) (time.Time, error) {
	return time.Time{}, errors.ErrUnsupported
}

func (f *folder) Object(id, version string) source.Object {
	return source.Object{Store: f.store, Location: f.prefix + id, Name: f.name + "/" + id, Version: version}
}

func (f *folder) Ask(ctx context.Context, question string) (string, error) {
	answer, err := f.table.Ask(ctx, question)
	return string(answer), err
}

func (s *store) Size(context.Context, source.Object) (int64, error) { return source.Unknown, nil }

func (s *store) RequestCost() int64 { return source.PaidRequestCost }

func (s *store) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return s.Fetch(ctx, object, offset, into, func(int64) {})
}

func (s *store) Fetch(ctx context.Context, object source.Object, offset int64, into []byte, report func(int64)) <-chan error {
	place, id, _ := strings.Cut(object.Location, "/")
	index, _ := strconv.Atoi(place)
	s.mutex.Lock()
	table := s.tables[index]
	s.mutex.Unlock()
	return pace.Go(func() error {
		downloaded, err := table.ReadAt(ctx, id, into, offset)
		if err == nil {
			report(downloaded)
		}
		return err
	})
}
