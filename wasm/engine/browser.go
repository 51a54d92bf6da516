//go:build js && wasm

package main

import (
	"context"
	"errors"
	"io/fs"
	"runtime/debug"
	"strings"
	"syscall/js"
	"time"
	"unsafe"
)

var uint8Array = js.Global().Get("Uint8Array")

// browser is the host.Host of a worker. Each request to JavaScript carries a
// ticket that comes back with its outcome. There is one thread, so no lock.
type browser struct {
	worker  js.Value
	ticket  int
	waiting map[int]func(js.Value, error)
	growing int
}

// failure is a cause in the page's words.
type failure struct {
	cause   string
	missing bool
}

func (f failure) Error() string        { return f.cause }
func (f failure) Is(target error) bool { return f.missing && target == fs.ErrNotExist }

func (b *browser) expect(then func(js.Value, error)) int {
	b.ticket++
	b.waiting[b.ticket] = then
	return b.ticket
}

// settle takes a ticket, a value, and a failure if there was one.
func (b *browser) settle(_ js.Value, args []js.Value) any {
	ticket := args[0].Int()
	then := b.waiting[ticket]
	delete(b.waiting, ticket)
	if len(args) > 2 {
		then(js.Null(), failure{cause: args[2].Get("error").String(), missing: args[2].Get("missing").Truthy()})
	} else {
		then(args[1], nil)
	}
	return nil
}

func (b *browser) ask(ctx context.Context, question, id string) (js.Value, error) {
	if err := ctx.Err(); err != nil {
		return js.Null(), err
	}
	var answer js.Value
	done := make(chan error, 1)
	b.worker.Call(question, b.expect(func(value js.Value, err error) {
		answer = value
		done <- err
	}), id)
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return js.Null(), ctx.Err()
	}
}

func (b *browser) Send(to int, message []byte) {
	bytes := uint8Array.New(len(message))
	js.CopyBytesToJS(bytes, message)
	b.worker.Call("send", to, bytes)
}

// List gets the names as one string, since each value that crosses over costs a call.
func (b *browser) List(ctx context.Context, folder string) ([]string, error) {
	names, err := b.ask(ctx, "list", folder)
	if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(names.String(), func(r rune) bool { return r == '/' }), nil
}

func (b *browser) Modified(ctx context.Context, file string) (time.Time, error) {
	milliseconds, err := b.ask(ctx, "modified", file)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMilli(int64(milliseconds.Float())), nil
}

func (b *browser) Size(ctx context.Context, file string) (int64, error) {
	size, err := b.ask(ctx, "size", file)
	if err != nil {
		return 0, err
	}
	return int64(size.Float()), nil
}

func (b *browser) Resolve(ctx context.Context, table, question string) (string, error) {
	bytes, err := b.ask(ctx, "resolve", table+"/"+question)
	if err != nil {
		return "", err
	}
	answer := make([]byte, bytes.Length())
	js.CopyBytesToGo(answer, bytes)
	return unsafe.String(unsafe.SliceData(answer), len(answer)), nil
}

func (b *browser) Read(file string, offset int64, into []byte, until int64, report func(downloaded int64)) <-chan error {
	done := make(chan error, 1)
	b.worker.Call("read", b.expect(func(bytes js.Value, err error) {
		if err == nil && js.CopyBytesToGo(into, bytes) < len(into) {
			err = errors.New("the file is shorter than when it was listed; if it was still being written or copied, open it again")
		} else if err == nil && report != nil {
			report(int64(bytes.Get("downloaded").Float()))
		}
		done <- err
	}), file, offset, len(into), until)
	return done
}

func (b *browser) Growing() (done func()) {
	b.growing++
	debug.SetGCPercent(growingGCPercent)
	return func() {
		if b.growing--; b.growing == 0 {
			debug.SetGCPercent(gcPercent)
		}
	}
}

func (b *browser) Yield() {
	done := make(chan struct{})
	b.worker.Call("pause", b.expect(func(js.Value, error) { close(done) }))
	<-done
}
