package explore

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

// The page sends a call's number, an operation and its arguments in the wire
// encoding; assets/src/engine/protocol.ts is the other side. Replies are JSON
// objects with that number as "call" and one of "result", "error" and
// "progress". A table that is still loading is reported unasked, as "table".
const (
	pageCancel     = iota // the call with this number
	pageOpen              // table name or "", source name, is a folder, count, then each file's path and id
	pageCombine           // table name or "", source name, tables
	pageCloseTable        // table
	pageQuery             // statement, preview, may change views, count, then each parameter's name, type and text; the call's number then names the cursor
	pageRows              // cursor, offset, limit, longest cell or 0, count or -1, then each column
	pageCount             // cursor
	pageCloseQuery        // cursor
	pageOpenLogged        // table name or "", the folder's id and name; the result is null if it has no log
	pageTableAt           // table, then a point
	pageRefresh           // table
	pageOffer             // catalog or "", the shared table's id and name; the result is the name that it got
	pagePutView           // name, query, temporary, columns
	pageRemoveView        // view
	pageStream            // as pageRows, with columns in order; then a text format or "", header, guard. Pieces come before the result
	pageMore              // the call with this number has had a piece taken
	pageReadAs            // table, count, then each option's name and value
	pageReads             // cursor; the result is the text of its footprint
)

const (
	progressEvery = 100 * time.Millisecond
	loadingEvery  = 250 * time.Millisecond
)

// pageServer answers the page on the coordinator.
type pageServer struct {
	session *Session
	store   hostStore
	send    func(message []byte)

	mu      sync.Mutex
	calls   map[int64]context.CancelFunc
	cursors map[int64]*Result
	streams map[int64]*pieceStream
}

func newPageServer(s *Session, store hostStore, send func([]byte)) *pageServer {
	return &pageServer{session: s, store: store, send: send, calls: map[int64]context.CancelFunc{}, cursors: map[int64]*Result{}, streams: map[int64]*pieceStream{}}
}

func (p *pageServer) receive(message []byte) {
	r := &wire.Reader{Data: message}
	call, operation := r.Int64(), r.Int()
	p.mu.Lock()
	defer p.mu.Unlock()
	if operation == pageCancel {
		if cancel := p.calls[call]; cancel != nil {
			cancel()
		}
		return
	}
	if operation == pageMore {
		if stream := p.streams[call]; stream != nil {
			stream.more()
		}
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.calls[call] = cancel
	go func() {
		reply := new(jsonWriter).begin().number("call", call).key("result")
		if err := pace.Guard(func() error { return p.run(ctx, call, operation, r, reply) }); err != nil {
			reply = new(jsonWriter).begin().number("call", call).key("error").failure(err)
		}
		p.mu.Lock()
		delete(p.calls, call)
		delete(p.streams, call)
		p.mu.Unlock()
		cancel()
		p.send(reply.end().data)
	}()
}

func (p *pageServer) run(ctx context.Context, call int64, operation int, r *wire.Reader, reply *jsonWriter) error {
	switch operation {
	case pageOpen:
		return p.open(ctx, r.Text(), readListing(r), reply)
	case pageOpenLogged:
		return p.openLogged(ctx, r.Text(), r.Text()+"/"+r.Text(), reply)
	case pageOffer:
		t, err := p.session.offer(ctx, r.Text(), relayedFolder{hostFolder{host: p.store.host, id: r.Text(), name: r.Text()}})
		if err == nil {
			reply.begin().text("name", t.name).end()
		}
		return err
	case pageReadAs:
		return p.readAs(ctx, r, reply)
	case pageTableAt:
		return p.tableAt(ctx, r.Text(), readPoint(r), reply)
	case pageRefresh:
		return p.refresh(ctx, r.Text(), reply)
	case pageCombine:
		name := r.Text()
		listing, err := p.combine(ctx, r.Text(), r.Strings())
		if err != nil {
			return err
		}
		return p.open(ctx, name, listing, reply)
	case pageCloseTable:
		reply.null()
		return p.session.CloseTable(r.Text())
	case pageQuery:
		return p.query(ctx, call, readRequest(r), reply)
	case pagePutView:
		p.session.restoreView(readView(r))
		reply.null()
		return nil
	case pageRemoveView:
		p.session.forgetView(r.Text())
		reply.null()
		return nil
	}
	return p.runOnCursor(ctx, call, operation, r, reply)
}

func (p *pageServer) runOnCursor(ctx context.Context, call int64, operation int, r *wire.Reader, reply *jsonWriter) (err error) {
	cursor := r.Int64()
	p.mu.Lock()
	result := p.cursors[cursor]
	if operation == pageCloseQuery {
		delete(p.cursors, cursor)
	}
	p.mu.Unlock()
	if result == nil {
		return errors.New("the result was closed")
	}
	if operation == pageCloseQuery {
		result.Close()
		reply.null()
		return nil
	}
	if operation == pageReads {
		reply.raw(`"` + result.cursor.Footprint().Text() + `"`)
		return nil
	}
	defer repeat(progressEvery, func() {
		p.send(new(jsonWriter).begin().number("call", call).key("progress").progress(result).end().data)
	})()
	reply.begin()
	switch operation {
	case pageCount:
		_, err = result.Count(ctx)
	case pageStream:
		err = p.stream(ctx, call, result, r, reply)
	default:
		err = reply.rows(ctx, result, readRowsRequest(r))
	}
	reply.total(result).stats(result.Stats()).end()
	return err
}

// repeat calls f at intervals until the returned function is called.
func repeat(interval time.Duration, f func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				f()
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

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
	go func() {
		_, _ = t.table.Snapshot(context.Background()) // report carries the error
		stop()
		report()
	}()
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

// combine lists the files that open tables are made of, each once.
func (p *pageServer) combine(ctx context.Context, name string, tables []string) (source.Listing, error) {
	combined, taken := source.Listing{Name: name}, map[source.Object]bool{}
	for _, table := range tables {
		t, err := p.session.table(table)
		if err != nil {
			return combined, err
		}
		snapshot, err := t.table.Snapshot(ctx)
		if err != nil {
			return combined, err
		}
		wanted := map[source.Object]bool{}
		for _, file := range snapshot.Files {
			wanted[file.Object], taken[file.Object] = !taken[file.Object], true
		}
		entries := slices.DeleteFunc(slices.Clone(t.listing.Entries), func(e source.Entry) bool { return !wanted[e.Object] })
		combined.Entries = append(combined.Entries, entries...)
	}
	return combined, nil
}
