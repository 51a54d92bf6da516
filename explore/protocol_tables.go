package explore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

const loadingEvery = 250 * time.Millisecond

func readListing(r *wire.Reader) source.Listing {
	listing := source.Listing{Name: r.Text(), Folder: r.Bool()}
	for range r.Count() {
		entry := source.Entry{Path: r.Text(), Object: source.Object{Location: r.Text()}}
		entry.Object.Store = storeOf(entry.Object.Location)
		if entry.Object.Name = entry.Path; listing.Folder {
			entry.Object.Name = listing.Name + "/" + entry.Path
		}
		listing.Entries = append(listing.Entries, entry)
	}
	return listing
}

func (p *pageServer) open(ctx context.Context, name string, listing source.Listing, reply *jsonWriter) error {
	t, err := p.session.openListing(ctx, name, listing)
	if err != nil {
		return err
	}
	p.announce(t, reply)
	return nil
}

func (p *pageServer) openLogged(ctx context.Context, name, location string, reply *jsonWriter) error {
	defer p.store.host.Growing()()
	folder, err := p.store.Folder(ctx, location)
	if err != nil {
		return err
	}
	t, err := p.session.openFolder(ctx, name, folder)
	if err != nil || t == nil {
		reply.null()
		return err
	}
	p.announce(t, reply)
	return nil
}

func (p *pageServer) offer(ctx context.Context, catalog string, folder hostFolder, reply *jsonWriter) error {
	t, err := p.session.offer(ctx, catalog, relayedFolder{folder})
	if err == nil {
		reply.begin().text("name", t.name).end()
	}
	return err
}

// announce replies with a new table, and goes on reporting it while it loads.
func (p *pageServer) announce(t *openTable, reply *jsonWriter) {
	if loading := reply.table(t); !loading {
		return
	}
	report := func() {
		update := new(jsonWriter).begin().key("table")
		update.table(t)
		if open, _ := p.session.table(t.name); open == t {
			p.send(update.end().data)
		}
	}
	stop := repeat(loadingEvery, report)
	pace.Go(func() error {
		defer report() // which carries any error
		defer stop()
		_, err := t.table.Snapshot(context.Background())
		return err
	})
}

func (p *pageServer) refresh(ctx context.Context, name string, reply *jsonWriter) error {
	if _, err := p.session.Refresh(ctx, name); err != nil {
		return err
	}
	t, err := p.session.reach(ctx, name, false)
	if err == nil {
		// The page shows the size of a shared table, which takes its files.
		defer p.store.host.Growing()()
		_, err = t.table.Snapshot(ctx)
	}
	if err == nil {
		reply.table(t)
	}
	return err
}

// combine makes a table of the files that open tables are made of, each once.
func (p *pageServer) combine(ctx context.Context, name, sourceName string, tables []string, reply *jsonWriter) error {
	combined, taken := source.Listing{Name: sourceName}, map[source.Object]bool{}
	for _, table := range tables {
		t, err := p.session.table(table)
		if err != nil {
			return err
		}
		snapshot, err := t.table.Snapshot(ctx)
		if err != nil {
			return err
		}
		wanted := map[source.Object]bool{}
		for _, file := range snapshot.Files {
			wanted[file.Object], taken[file.Object] = !taken[file.Object], true
		}
		entries := slices.DeleteFunc(slices.Clone(t.listing.Entries), func(e source.Entry) bool { return !wanted[e.Object] })
		combined.Entries = append(combined.Entries, entries...)
	}
	return p.open(ctx, name, combined, reply)
}

func readOptions(r *wire.Reader) source.Options {
	options, texts := source.Options{}, r.Strings()
	if len(texts)%2 != 0 {
		r.Err = errMalformed
		return nil
	}
	for pair := range slices.Chunk(texts, 2) {
		options[pair[0]] = pair[1]
	}
	return options
}

// readAs opens a table's files anew with other options. If they are refused, the table stays as it was.
func (p *pageServer) readAs(ctx context.Context, name string, options source.Options, reply *jsonWriter) error {
	if !edition.Full {
		return edition.ErrNeedsFull
	}
	s := p.session
	old, err := s.table(name)
	if err != nil {
		return err
	}
	if len(old.reading().Settings) == 0 {
		return fmt.Errorf("%s is not made of text files, and has no options for reading them", old.name)
	}
	listing := old.listing
	listing.Options = source.Options{}
	// The sheet is what the table is, rather than how it is read.
	if sheet := old.listing.Options["sheet"]; sheet != "" {
		listing.Options["sheet"] = sheet
	}
	maps.Copy(listing.Options, options)
	t, err := s.load(ctx, old.name, listing)
	if err != nil {
		return err
	}
	s.mu.Lock()
	at := slices.Index(s.tables, old)
	if at >= 0 {
		s.tables[at] = t
	}
	s.mu.Unlock()
	if old.table.Close(); at < 0 {
		t.table.Close()
		return context.Canceled
	}
	p.announce(t, reply)
	return nil
}
