//go:build js && wasm

package main

import (
	"context"
	"errors"
	"io"
	"runtime"
	"syscall/js"
	"unsafe"

	"lakeglass/internal/host"
)

// temporaryFile is one of the files of assets/src/engine/scratch.ts.
type temporaryFile struct {
	worker js.Value
	id     int
}

// Temporary cannot be cancelled, or nobody would close the file.
func (b *browser) Temporary() (host.TemporaryFile, error) {
	id, err := b.ask(context.Background(), "createTemporary", "")
	if err != nil {
		return nil, err
	}
	return temporaryFile{worker: b.worker, id: id.Int()}, nil
}

func (f temporaryFile) ReadAt(into []byte, offset int64) (int, error) {
	n, err := f.transfer("readTemporary", into, offset)
	if err == nil && n < len(into) {
		err = io.EOF
	}
	return n, err
}

func (f temporaryFile) WriteAt(data []byte, offset int64) (int, error) {
	return f.transfer("writeTemporary", data, offset)
}

// transfer lends JavaScript the bytes where they lie. They came through an interface, so they are on the heap and do not move.
func (f temporaryFile) transfer(direction string, bytes []byte, offset int64) (int, error) {
	outcome := f.worker.Call(direction, f.id, unsafe.Pointer(unsafe.SliceData(bytes)), len(bytes), offset)
	runtime.KeepAlive(bytes)
	if outcome.Type() == js.TypeString {
		return 0, errors.New(outcome.String())
	}
	return outcome.Int(), nil
}

func (f temporaryFile) Close() error {
	f.worker.Call("removeTemporary", f.id)
	return nil
}
