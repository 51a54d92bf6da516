//go:build js && wasm

// Command engine is the WebAssembly module that each of the page's workers runs.
// assets/src/engine/worker.ts is the other side of it.
package main

import (
	"runtime"
	"runtime/debug"
	"syscall/js"

	"lakeglass/explore"
	"lakeglass/internal/connectors"
	"lakeglass/internal/host"
)

// WebAssembly memory never shrinks, so the heap may outgrow live data by only this much.
const gcPercent = 25

// growingGCPercent holds while a log is replayed. The memory limit still does too.
const growingGCPercent = 200

// ballast spares a nearly empty heap from being collected every megabyte or two. Its pages are never touched.
var ballast []byte

func main() {
	worker := js.Global().Get("lakeglassWorker")
	memory := int64(worker.Get("memory").Float())
	b := &browser{worker: worker, waiting: map[int]func(js.Value, error){}}
	b.putOffFirstCollection()
	ballast = make([]byte, min(10<<20, memory/6))
	debug.SetMemoryLimit(memory)
	settings := host.Settings{
		ID: worker.Get("id").Int(), Workers: worker.Get("workers").Int(),
		// The rest is for the runtime, and for garbage between collections.
		Memory: (memory - int64(len(ballast))) / 5 * 4, Cache: int64(worker.Get("cache").Float()),
	}
	receive := explore.StartInstance(b, settings, connectors.With()...)
	worker.Call("started", js.FuncOf(func(_ js.Value, args []js.Value) any {
		message := make([]byte, args[1].Length())
		js.CopyBytesToGo(message, args[1])
		receive(args[0].Int(), message)
		return nil
	}), js.FuncOf(b.settle))
	select {}
}

// putOffFirstCollection lets the heap grow to 32 MiB first. The browser compiles the collector when it first runs, which first rows need not wait for.
func (b *browser) putOffFirstCollection() {
	const firstGCPercent = 800
	debug.SetGCPercent(firstGCPercent)
	runtime.SetFinalizer(new(*byte), func(**byte) {
		if b.growing == 0 {
			debug.SetGCPercent(gcPercent)
		}
	})
}
