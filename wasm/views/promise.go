//go:build js && wasm

package main

import "syscall/js"

// promise runs work on a goroutine, where it may wait for JavaScript.
func promise(work func() (result js.Value, ok bool)) js.Value {
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any {
		resolve, reject := args[0], args[1]
		go func() {
			if result, ok := work(); ok {
				resolve.Invoke(result)
			} else {
				reject.Invoke(result)
			}
		}()
		return nil
	})
	defer executor.Release()
	return js.Global().Get("Promise").New(executor)
}

// await gives a promise's value, or else the reason that it was rejected with.
func await(pending js.Value) (result js.Value, ok bool) {
	done := make(chan struct{})
	settle := func(fulfilled bool) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			result, ok = args[0], fulfilled
			close(done)
			return nil
		})
	}
	resolve, reject := settle(true), settle(false)
	defer resolve.Release()
	defer reject.Release()
	pending.Call("then", resolve, reject)
	<-done
	return result, ok
}
