//go:build js && wasm

// Command export is the WebAssembly module that writes one Parquet, Vortex, Arrow or Excel file, and exits.
// assets/src/exports/worker.ts is the other side of it.
package main

import (
	"runtime/debug"
	"syscall/js"

	"lakeglass/explore/export/module"
)

// WebAssembly memory never shrinks, so garbage is collected early once the heap is this large.
const softMemoryLimit = 256 << 20

type output struct{ host js.Value }

func (o output) Write(data []byte) (int, error) {
	bytes := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(bytes, data)
	o.host.Call("write", bytes)
	return len(data), nil
}

func main() {
	debug.SetMemoryLimit(softMemoryLimit)
	host := js.Global().Get("lakeglassExport")
	names := make([]string, host.Get("names").Length())
	for i := range names {
		names[i] = host.Get("names").Index(i).String()
	}
	pieces := make(chan []byte, 1)
	receive := js.FuncOf(func(_ js.Value, args []js.Value) any {
		piece := make([]byte, args[0].Length())
		js.CopyBytesToGo(piece, args[0])
		pieces <- piece
		return nil
	})
	notices, err := module.Export(output{host}, host.Get("format").String(), names, func() []byte {
		host.Call("next", receive)
		return <-pieces
	})
	if err != nil {
		host.Call("fail", err.Error())
		return
	}
	sentences := make([]any, len(notices))
	for i, notice := range notices {
		sentences[i] = notice
	}
	host.Call("done", sentences...)
}
