package exec

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

const (
	messageRequest = iota
	messageReply
	messageCancel
)

type callID struct {
	peer   int
	number int64
}

// remoteError is a task's error on another node. A missing file stays recognisable, so that its table can explain it,
// and so does a store's failure, so that it is not remembered.
type remoteError struct {
	text                 string
	missing, undelivered bool
}

func (e *remoteError) Error() string { return e.text }

func (e *remoteError) Is(target error) bool {
	return e.missing && target == fs.ErrNotExist || e.undelivered && target == source.ErrUndelivered
}

// link makes calls out of one-way messages. A caller waits for its reply, which is the back-pressure.
type link struct {
	send  func(to int, message []byte)
	serve func(context.Context, *request) (*reply, error)

	mu      sync.Mutex
	last    int64
	waiting map[callID]chan *wire.Reader
	running map[callID]context.CancelFunc
	writers sync.Pool
}

func newLink(send func(int, []byte), serve func(context.Context, *request) (*reply, error)) *link {
	l := &link{send: send, serve: serve, waiting: map[callID]chan *wire.Reader{}, running: map[callID]context.CancelFunc{}}
	l.writers.New = func() any { return new(wire.Writer) }
	return l
}

// post sends nothing if it fails.
func (l *link) post(id callID, kind int, body func(*wire.Writer)) error {
	w := l.writers.Get().(*wire.Writer)
	defer l.writers.Put(w)
	return pace.Guard(func() error {
		w.Data = w.Data[:0]
		w.Int(kind)
		w.Int64(id.number)
		body(w)
		l.send(id.peer, w.Data)
		return nil
	})
}

// decoded gives nothing of a message that is malformed.
func decoded[T any](r *wire.Reader, decode func(*wire.Reader) *T) (*T, error) {
	value, err := pace.Guarded(func() (*T, error) { return decode(r), nil })
	if err = cmp.Or(r.Err, err); err != nil {
		return new(T), err
	}
	return value, nil
}

func (l *link) call(ctx context.Context, to int, q *request) (*reply, error) {
	answer := make(chan *wire.Reader, 1)
	l.mu.Lock()
	l.last++
	id := callID{to, l.last}
	l.waiting[id] = answer
	l.mu.Unlock()

	if err := l.post(id, messageRequest, q.encode); err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.waiting, id)
		return &reply{}, err
	}
	var r *wire.Reader
	select {
	case r = <-answer:
	case <-ctx.Done():
		// Waiting for the task to stop means that nothing of a cancelled query runs on.
		_ = l.post(id, messageCancel, func(*wire.Writer) {}) // the task then runs to its end
		r = <-answer
	}
	failure := &remoteError{r.Text(), r.Bool(), r.Bool()}
	p, err := decoded(r, decodeReply)
	switch {
	case ctx.Err() != nil:
		return p, ctx.Err()
	case failure.text != "":
		return p, failure
	}
	return p, err
}

func (l *link) receive(from int, message []byte) {
	r := &wire.Reader{Data: message}
	kind, id := r.Int(), callID{from, r.Int64()}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch kind {
	case messageRequest:
		ctx, cancel := context.WithCancel(context.Background())
		l.running[id] = cancel
		go func() {
			defer cancel()
			l.answer(ctx, id, r)
		}()
	case messageReply:
		if answer := l.waiting[id]; answer != nil {
			delete(l.waiting, id)
			answer <- r
		}
	case messageCancel:
		if cancel := l.running[id]; cancel != nil {
			cancel()
		}
	}
}

func (l *link) answer(ctx context.Context, id callID, r *wire.Reader) {
	p := &reply{}
	q, err := decoded(r, decodeRequest)
	if err == nil {
		p, err = l.serve(ctx, q)
	}
	l.mu.Lock()
	delete(l.running, id)
	l.mu.Unlock()

	if err == nil {
		if err = l.postReply(id, p, nil); err == nil {
			return
		}
	}
	cost := &reply{traffic: p.traffic, footprint: p.footprint, decoded: p.decoded, described: p.described, build: p.build}
	_ = l.postReply(id, cost, err) // it has no rows that could be at fault
}

func (l *link) postReply(id callID, p *reply, failure error) error {
	return l.post(id, messageReply, func(w *wire.Writer) {
		if failure == nil {
			w.String("")
		} else {
			w.String(failure.Error())
		}
		w.Bool(errors.Is(failure, fs.ErrNotExist))
		w.Bool(errors.Is(failure, source.ErrUndelivered))
		p.encode(w)
	})
}
