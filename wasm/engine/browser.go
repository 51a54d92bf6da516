//go:build js && wasm

package main

import (
	"errors"
	"syscall/js"
)

var uint8Array = js.Global().Get("Uint8Array")

// browser is the host.Host of a worker. Each request to JavaScript carries a
// ticket that comes back with its outcome. There is one thread, so no lock.
type browser struct {
	worker  js.Value
	ticket  int
	waiting map[int]func(outcome js.Value)
}

func (b *browser) expect(then func(outcome js.Value)) int {
	b.ticket++
	b.waiting[b.ticket] = then
	return b.ticket
}

func (b *browser) settle(_ js.Value, args []js.Value) any {
	ticket := args[0].Int()
	then := b.waiting[ticket]
	delete(b.waiting, ticket)
	then(args[1])
	return nil
}

// failure reads an outcome that is a string as the cause of an error.
func failure(outcome js.Value) error {
	if outcome.Type() == js.TypeString {
		return errors.New(outcome.String())
	}
	return nil
}

func (b *browser) Send(to int, message []byte) {
	bytes := uint8Array.New(len(message))
	js.CopyBytesToJS(bytes, message)
	b.worker.Call("send", to, bytes)
}

func (b *browser) Size(file string) (int64, error) {
	done := make(chan js.Value, 1)
	b.worker.Call("size", b.expect(func(outcome js.Value) { done <- outcome }), file)
	outcome := <-done
	if err := failure(outcome); err != nil {
		return 0, err
	}
	return int64(outcome.Float()), nil
}

func (b *browser) Read(file string, offset int64, into []byte) <-chan error {
	done := make(chan error, 1)
	b.worker.Call("read", b.expect(func(outcome js.Value) {
		err := failure(outcome)
		if err == nil && js.CopyBytesToGo(into, outcome) < len(into) {
			err = errors.New("the file is shorter than when it was opened; open it again")
		}
		done <- err
	}), file, offset, len(into))
	return done
}

func (b *browser) Yield() {
	done := make(chan struct{})
	b.worker.Call("pause", b.expect(func(js.Value) { close(done) }))
	<-done
}
