//go:build js && wasm && !lean

package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"syscall/js"
)

// sparkRoute is as in server/routes.go.
const sparkRoute = "/_app/spark/"

// Post calls fetch itself, so that the worker's script, which every page loads, has nothing of Spark in it.
func (b *browser) Post(ctx context.Context, question, body string) (io.ReadCloser, error) {
	controller := js.Global().Get("AbortController").New()
	answer := &answerStream{ctx: ctx, controller: controller, unwatch: context.AfterFunc(ctx, func() { controller.Call("abort") })}
	bytes := uint8Array.New(len(body))
	js.CopyBytesToJS(bytes, []byte(body))
	response, err := answer.await(js.Global().Call("fetch", sparkRoute+question, map[string]any{"method": "POST", "body": bytes, "signal": controller.Get("signal")}))
	if err == nil && !response.Get("ok").Bool() {
		err = answer.refusal(response)
	}
	if err != nil {
		answer.unwatch()
		return nil, err
	}
	answer.reader = response.Get("body").Call("getReader")
	return answer, nil
}

type answerStream struct {
	ctx                context.Context
	controller, reader js.Value
	unwatch            func() bool
	unread             []byte
}

func (a *answerStream) await(promise js.Value) (js.Value, error) {
	values, failures := make(chan js.Value, 1), make(chan js.Value, 1)
	into := func(outcomes chan<- js.Value) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			outcomes <- args[0]
			return nil
		})
	}
	resolved, rejected := into(values), into(failures)
	defer resolved.Release()
	defer rejected.Release()
	promise.Call("then", resolved, rejected)
	select {
	case value := <-values:
		return value, nil
	case <-failures:
		if err := a.ctx.Err(); err != nil {
			return js.Null(), err
		}
		return js.Null(), errors.New("the Lakeglass server, through which Spark is reached, does not answer")
	}
}

func (a *answerStream) refusal(response js.Value) error {
	if status := response.Get("status").Int(); status == 404 || status == 405 || status == 501 {
		return errors.New("this page has no Spark cluster; start it with lakeglass serve --spark")
	}
	text, err := a.await(response.Call("text"))
	if err != nil {
		return err
	}
	return errors.New(strings.TrimSpace(text.String()))
}

func (a *answerStream) Read(into []byte) (int, error) {
	for len(a.unread) == 0 {
		step, err := a.await(a.reader.Call("read"))
		if err != nil {
			return 0, err
		} else if step.Get("done").Bool() {
			return 0, io.EOF
		}
		a.unread = make([]byte, step.Get("value").Length())
		js.CopyBytesToGo(a.unread, step.Get("value"))
	}
	n := copy(into, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

func (a *answerStream) Close() error {
	a.unwatch()
	a.controller.Call("abort")
	return nil
}
