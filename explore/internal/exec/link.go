package exec

import (
	"context"
	"errors"
	"io/fs"
	"sync"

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

// remoteError is a task's error on another node. A missing file stays recognisable, so that its table can explain it.
type remoteError struct {
	text    string
	missing bool
}

func (e *remoteError) Error() string        { return e.text }
func (e *remoteError) Is(target error) bool { return e.missing && target == fs.ErrNotExist }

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

func (l *link) post(id callID, kind int, body func(*wire.Writer)) {
	w := l.writers.Get().(*wire.Writer)
	w.Data = w.Data[:0]
	w.Int(kind)
	w.Int64(id.number)
	body(w)
	l.send(id.peer, w.Data)
	l.writers.Put(w)
}

func (l *link) call(ctx context.Context, to int, q *request) (*reply, error) {
	answer := make(chan *wire.Reader, 1)
	l.mu.Lock()
	l.last++
	id := callID{to, l.last}
	l.waiting[id] = answer
	l.mu.Unlock()

	l.post(id, messageRequest, q.encode)
	var r *wire.Reader
	select {
	case r = <-answer:
	case <-ctx.Done():
		// Waiting for the task to stop means that nothing of a cancelled query runs on.
		l.post(id, messageCancel, func(*wire.Writer) {})
		r = <-answer
	}
	failure, p := &remoteError{r.Text(), r.Bool()}, decodeReply(r)
	switch {
	case ctx.Err() != nil:
		return p, ctx.Err()
	case failure.text != "":
		return p, failure
	}
	return p, r.Err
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
		go l.answer(ctx, id, r)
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
	q := decodeRequest(r)
	p, err := &reply{}, r.Err
	if err == nil {
		p, err = l.serve(ctx, q)
	}
	l.mu.Lock()
	l.running[id]()
	delete(l.running, id)
	l.mu.Unlock()

	failure := ""
	if err != nil {
		failure, p = err.Error(), &reply{traffic: p.traffic, footprint: p.footprint, decoded: p.decoded, described: p.described, build: p.build}
	}
	l.post(id, messageReply, func(w *wire.Writer) {
		w.String(failure)
		w.Bool(errors.Is(err, fs.ErrNotExist))
		p.encode(w)
	})
}
