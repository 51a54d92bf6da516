package explore

import (
	"context"
	"errors"
	"sync"
	"time"

	"lakeglass/explore/internal/pace"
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
	pageStream            // as pageRows, then a text format or "", header, guard. Pieces come before the result
	pageMore              // the call with this number has had a piece taken
	pageReadAs            // table, count, then each option's name and value
	pageReads             // cursor; the result is the text of its footprint
)

var errMalformed = errors.New("the engine cannot read this message from the page; reload the page")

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
	fail := func(err error) *jsonWriter { return replyTo(call, "error").failure(err) }
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case r.Err == nil && operation == pageCancel:
		if cancel := p.calls[call]; cancel != nil {
			cancel()
		}
		return
	case operation == pageMore:
		if stream := p.streams[call]; stream != nil {
			stream.more()
		}
		return
	case r.Err != nil || p.calls[call] != nil || p.cursors[call] != nil:
		go p.send(fail(errMalformed).end().data)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.calls[call] = cancel
	go func() {
		reply := replyTo(call, "result")
		err := pace.Guard(func() error {
			if work := p.decode(ctx, call, operation, r, reply); work != nil && r.Err == nil {
				return work()
			}
			return errMalformed
		})
		if err != nil {
			reply = fail(err)
		}
		p.mu.Lock()
		delete(p.calls, call)
		delete(p.streams, call)
		p.mu.Unlock()
		cancel()
		p.send(reply.end().data)
	}()
}

func replyTo(call int64, kind string) *jsonWriter {
	return new(jsonWriter).begin().number("call", call).key(kind)
}

// decode takes all of a call's arguments before any has an effect. It returns the work, or nil for an unknown operation.
func (p *pageServer) decode(ctx context.Context, call int64, operation int, r *wire.Reader, reply *jsonWriter) func() error {
	switch operation {
	case pageOpen:
		name, listing := r.Text(), readListing(r)
		return func() error { return p.open(ctx, name, listing, reply) }
	case pageOpenLogged:
		name, location := r.Text(), r.Text()+"/"+r.Text()
		return func() error { return p.openLogged(ctx, name, location, reply) }
	case pageOffer:
		catalog, folder := r.Text(), hostFolder{host: p.store.host, id: r.Text(), name: r.Text()}
		return func() error { return p.offer(ctx, catalog, folder, reply) }
	case pageReadAs:
		table, options := r.Text(), readOptions(r)
		return func() error { return p.readAs(ctx, table, options, reply) }
	case pageTableAt:
		table, point := r.Text(), readPoint(r)
		return func() error { return p.tableAt(ctx, table, point, reply) }
	case pageRefresh:
		table := r.Text()
		return func() error { return p.refresh(ctx, table, reply) }
	case pageCombine:
		name, sourceName, tables := r.Text(), r.Text(), r.Strings()
		return func() error { return p.combine(ctx, name, sourceName, tables, reply) }
	case pageQuery:
		q := readRequest(r)
		return func() error { return p.query(ctx, call, q, reply) }
	case pageRows:
		cursor, q := r.Int64(), readRowsRequest(r)
		return p.onCursor(call, cursor, q.columns, reply, func(result *Result) error { return reply.rows(ctx, result, q) })
	case pageStream:
		cursor, q := r.Int64(), readStreamRequest(r)
		return p.onCursor(call, cursor, q.columns, reply, func(result *Result) error { return p.stream(ctx, call, result, q, reply) })
	case pageCount:
		return p.onCursor(call, r.Int64(), nil, reply, func(result *Result) error {
			_, err := result.Count(ctx)
			return err
		})
	case pageReads:
		cursor := r.Int64()
		return func() error { return p.reads(cursor, reply) }
	}
	// The others have no result.
	reply.null()
	switch operation {
	case pageCloseQuery:
		cursor := r.Int64()
		return func() error { return p.closeCursor(cursor) }
	case pageCloseTable:
		table := r.Text()
		return func() error { return p.session.CloseTable(table) }
	case pagePutView:
		view := readView(r)
		return func() error { p.session.restoreView(view); return nil }
	case pageRemoveView:
		name := r.Text()
		return func() error { p.session.forgetView(name); return nil }
	}
	return nil
}

// repeat calls f at intervals until the returned function is called.
func repeat(interval time.Duration, f func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	pace.Go(func() error {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				f()
			case <-done:
				return nil
			}
		}
	})
	return func() { close(done) }
}
