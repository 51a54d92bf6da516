// Package shared opens Delta Sharing tables. A session needs table/delta and format/parquet beside it.
//
// A table's location is PROFILE#share.schema.table, and a catalog's is PROFILE alone. PROFILE is the
// path of a profile, env:NAME for one in an environment variable, or a key of Options.Profiles.
package shared

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/resolver"
	"lakeglass/internal/tablename"
	"lakeglass/share"
)

// Options are the connector's settings. The zero value reads without a cache.
type Options struct {
	// Client is used for every profile.
	Client share.Options
	// Profiles names those that are not in a file, such as one from a vault.
	Profiles map[string]*share.Profile
}

// New returns the connector, to be given to explore.NewSession.
func New(options Options) source.Connector {
	return &store{options: options, clients: map[string]*share.Client{}}
}

// Only returns a connector for which every location is one table. It is for this module's server and no part of the Go API.
func Only(name string, table resolver.Table) source.Connector {
	s := &store{}
	s.only = s.add(name, table)
	return s
}

type store struct {
	options Options
	only    *folder

	mutex   sync.Mutex
	clients map[string]*share.Client
	tables  []resolver.Table
}

var (
	_ source.FolderStore  = (*store)(nil)
	_ source.CatalogStore = (*store)(nil)
	_ source.RemoteStore  = (*store)(nil)
)

func (s *store) Name() string { return "shared" }

func (s *store) Handles(location string) bool {
	profile, _ := tablename.SplitShared(location)
	return s.only != nil || s.options.Profiles[profile] != nil || localfiles.IsShared(location)
}

func (s *store) List(context.Context, string) (source.Listing, error) {
	return source.Listing{}, errors.New("a shared table needs the connector table/delta too")
}

func (s *store) client(location string) (_ *share.Client, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.clients[location] == nil {
		profile := s.options.Profiles[location]
		if profile == nil {
			if profile, err = share.LoadProfile(location); err != nil {
				return nil, err
			}
		}
		s.clients[location] = share.NewClient(profile, s.options.Client)
	}
	return s.clients[location], nil
}

func (s *store) Folder(_ context.Context, location string) (source.Folder, error) {
	if s.only != nil {
		return s.only, nil
	}
	profile, table := tablename.SplitShared(location)
	client, err := s.client(profile)
	if err != nil {
		return nil, err
	}
	name, err := share.ParseName(table)
	if table == "" {
		return nil, fmt.Errorf("%s: a profile has many tables; name one as %[1]s#share.schema.table", profile)
	} else if err != nil {
		return nil, fmt.Errorf("%s: after the #, %w", profile, err)
	}
	return s.add(table, resolver.New(client.Table(name))), nil
}

func (s *store) Catalog(ctx context.Context, location string) (name string, tables []source.Folder, err error) {
	client, err := s.client(location)
	if err != nil {
		return "", nil, err
	}
	names, err := client.AllTables(ctx)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", location, err)
	}
	for _, table := range names {
		tables = append(tables, s.add(table.String(), resolver.New(client.Table(table))))
	}
	return tablename.OfProfile(location), tables, nil
}
