package browser_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

var cycles = flag.Int("cycles", 30, "how many tables, a multiple of ten, TestMemoryStaysFlat opens, queries and closes between its two measurements")

// holdings are what a tab keeps after a collection.
type holdings struct {
	PageHeap, WorkerHeaps, WebAssembly int
	Nodes, Listeners, Workers          int
	Stored                             storedItems
	// History is the number of recent queries, which are kept on purpose.
	History int
}

type storedItems struct{ Local, SessionBytes, Database, Files, Locks int }

const countStored = `async () => {
	const result = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
	// The workspace is saved at once when the page is hidden.
	document.dispatchEvent(new Event("visibilitychange"));
	const database = await result(indexedDB.open("lakeglass"));
	const items = await result(database.transaction("items").objectStore("items").count());
	database.close();
	const { held, pending } = await navigator.locks.query();
	const history = Object.keys(localStorage).filter((key) => key.startsWith("lakeglass.sql.history.")).length;
	const files = await Array.fromAsync((await navigator.storage.getDirectory()).keys());
	return {
		history,
		webAssembly: (await lakeglass.diagnostics()).memoryBytes,
		stored: { local: localStorage.length - history, sessionBytes: JSON.stringify(sessionStorage).length, database: items, files: files.length, locks: held.length + pending.length },
	};
}`

func heapOf(t *testing.T, client proto.Client) int {
	t.Helper()
	check(t, proto.HeapProfilerCollectGarbage{}.Call(client))
	usage, err := proto.RuntimeGetHeapUsage{}.Call(client)
	check(t, err)
	return int(usage.UsedSize)
}

func (b *tab) holdings() (h holdings) {
	b.t.Helper()
	// The grid's timers hold its last answer a little longer.
	b.eval(nil, `() => new Promise((resolve) => setTimeout(resolve, 500))`)
	b.eval(&h, countStored)
	page := b.page.Timeout(patience)
	defer page.CancelTimeout()
	h.Workers = len(b.workers())
	// A worker answers only a session that came through its page.
	var sessions []proto.TargetSessionID
	wait := page.EachEvent(func(e *proto.TargetAttachedToTarget) bool {
		sessions = append(sessions, e.SessionID)
		return len(sessions) == h.Workers
	})
	check(b.t, proto.TargetSetAutoAttach{AutoAttach: true, Flatten: true}.Call(page))
	wait()
	for _, session := range sessions {
		h.WorkerHeaps += heapOf(b.t, browser.Context(page.GetContext()).PageFromSession(session))
	}
	check(b.t, proto.TargetSetAutoAttach{Flatten: true}.Call(page))
	h.PageHeap = heapOf(b.t, page)
	counters, err := proto.MemoryGetDOMCounters{}.Call(b.page)
	check(b.t, err)
	h.Nodes, h.Listeners = counters.Nodes, counters.JsEventListeners
	return h
}

// useAndClose runs in the page, because an element that a test has found stays alive for the test's sake.
const useAndClose = `async (name, versioned, thorough) => {
	const found = async (selector, text = "") => {
		for (;; await new Promise((resolve) => setTimeout(resolve, 4))) {
			const failure = document.querySelector(".failure");
			if (failure) throw new Error(failure.textContent);
			const match = [...document.querySelectorAll(selector)].find((each) => each.checkVisibility() && each.textContent.includes(text));
			if (match) return match;
		}
	};
	const click = async (selector, text) => (await found(selector, text)).click();
	await found("#table-heading h1", name);
	await found("#panel-data [aria-busy=false] [role=gridcell]");
	if (thorough) {
		await click("#panel-data [role=columnheader] .name", "units");
		await found("#panel-data [aria-busy=false] [aria-sort]");
		await click("#panel-data button", "Edit as SQL");
		await found("#panel-sql [aria-busy=false] [role=gridcell]");
		await click("[role=tab]", versioned ? "History" : "Columns");
		await found(versioned ? ".timeline" : ".schema:not(:has([aria-busy=true])) tbody:last-child[aria-busy=false]");
	}
	const { rows } = await lakeglass.query("SELECT count(*), sum(n) FROM (SELECT sum(id) AS n FROM " + name + " GROUP BY city)");
	await click("[aria-label='Close " + name + "']");
	await found("#landing");
	return rows[0];
}`

func TestMemoryStaysFlat(t *testing.T) {
	const warmUp, mostRecent = 10, 200
	dir, parquetFile := t.TempDir(), encode(t, orders(1, 20_000))
	delta := os.DirFS(ledger(t, dir).dir)
	b := openTab(t, server.URL+"?workers=2", proto.TargetCreateBrowserContext{})
	// Each table has a name of its own, so that nothing kept by name can hide behind its successor. Two in ten also visit the other tabs.
	run := func(first, count int) {
		for i := first; i < first+count; i++ {
			name, versioned := fmt.Sprintf("t%05d", i), i%2 == 1
			path, want := filepath.Join(dir, name), []string{"4", "5050"}
			if versioned {
				check(t, os.CopyFS(path, delta))
			} else {
				path, want = writeFile(t, dir, name+".parquet", parquetFile), []string{"4", "200010000"}
			}
			b.drop(path)
			var got []string
			b.eval(&got, useAndClose, name, versioned, i%10 < 2)
			equal(t, "the answer of "+name, got, want)
		}
	}
	run(0, warmUp)
	early := b.holdings()
	t.Logf("after %d cycles: %+v", warmUp, early)
	run(warmUp, *cycles)
	late := b.holdings()
	t.Logf("after %d more: %+v", *cycles, late)

	equal(t, "workers", late.Workers, early.Workers)
	equal(t, "stored items", late.Stored, early.Stored)
	equal(t, "recent queries", late.History, min((warmUp+*cycles)/5, mostRecent))
	equal(t, "restarts", b.diagnostics().Restarts, 0)
	// The allowances do not grow with the cycles. They are for compiled code, and for heaps that have yet to reach their working size.
	for what, growth := range map[string]struct{ got, most int }{
		"nodes":              {late.Nodes - early.Nodes, 9},
		"listeners":          {late.Listeners - early.Listeners, 9},
		"the page's heap":    {late.PageHeap - early.PageHeap, 2 << 20},
		"the workers' heaps": {late.WorkerHeaps - early.WorkerHeaps, 1 << 20},
		"WebAssembly memory": {late.WebAssembly - early.WebAssembly, 64 << 20},
	} {
		if growth.got > growth.most {
			t.Errorf("%s grew by %d, more than %d", what, growth.got, growth.most)
		}
	}
}
