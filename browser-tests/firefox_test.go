package browser_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"lakeglass/browser-tests/internal/harness"
)

// A firefoxTab is the static site in Firefox. A console error or a request to another host fails its test.
type firefoxTab struct {
	t       *testing.T
	firefox *harness.Firefox
	context string
}

// WebDriver's codes for keys.
const enterKey, controlKey = "\ue007", "\ue009"

func newFirefoxTab(t *testing.T, host *staticHost) *firefoxTab {
	t.Helper()
	proxy, err := url.Parse(host.URL)
	check(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	t.Cleanup(cancel)
	firefox, err := harness.LaunchFirefox(ctx, t.TempDir(), proxy)
	if errors.Is(err, harness.ErrNoFirefox) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	check(t, err)
	t.Cleanup(firefox.Stop)
	firefox.OnEvent = func(_ string, parameters json.RawMessage) {
		var event struct {
			Level, Text string
			Request     struct{ URL string }
		}
		check(t, json.Unmarshal(parameters, &event))
		if address := event.Request.URL; event.Level == "error" || strings.HasPrefix(address, "http") && !strings.HasPrefix(address, host.URL+subfolder) {
			t.Errorf("in Firefox: %s%s", event.Text, address)
		}
	}
	var created struct{ Context string }
	check(t, firefox.Call(&created, "browsingContext.create", object{"type": "tab"}))
	b := &firefoxTab{t, firefox, created.Context}
	check(t, firefox.Call(nil, "session.subscribe", object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}, "contexts": []string{b.context}}))
	b.call("browsingContext.setViewport", object{"viewport": object{"width": 1360, "height": 820}})
	b.call("browsingContext.navigate", object{"url": host.URL + subfolder, "wait": "complete"})
	b.evaluate(`lakeglass.ready`)
	return b
}

func (b *firefoxTab) call(method string, parameters object) {
	b.t.Helper()
	parameters["context"] = b.context
	check(b.t, b.firefox.Call(nil, method, parameters))
}

// remoteValue is a string or, by its SharedID, an element.
type remoteValue struct {
	Value    any
	SharedID string
}

func (b *firefoxTab) evaluate(expression string) remoteValue {
	b.t.Helper()
	var outcome struct {
		Result           remoteValue
		ExceptionDetails *struct{ Text string }
	}
	check(b.t, b.firefox.Call(&outcome, "script.evaluate", object{"expression": expression, "target": object{"context": b.context}, "awaitPromise": true}))
	if outcome.ExceptionDetails != nil {
		b.t.Fatal(outcome.ExceptionDetails.Text)
	}
	return outcome.Result
}

func (b *firefoxTab) await(what string, reached func(screen) bool) screen {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		var s screen
		text, _ := b.evaluate("(" + readScreen + ")(" + asJSON(shown) + ").then(JSON.stringify)").Value.(string)
		if check(b.t, json.Unmarshal([]byte(text), &s)); reached(s) {
			return s
		}
		if len(s.Alerts) > 0 || time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s; the page shows %s", what, text)
		}
	}
}

// find waits for an element that is laid out and whose text starts with text.
func (b *firefoxTab) find(selector, text string) object {
	b.t.Helper()
	var id string
	b.await(selector+" with "+text, func(screen) bool {
		id = b.evaluate("[...document.querySelectorAll(" + asJSON(selector) + ")].find((each) => each.checkVisibility() && each.textContent.trim().startsWith(" + asJSON(text) + "))").SharedID
		return id != ""
	})
	return object{"sharedId": id}
}

func (b *firefoxTab) click(selector, text string) {
	b.t.Helper()
	b.call("input.performActions", object{"actions": []object{{"type": "pointer", "id": "mouse", "actions": []object{
		{"type": "pointerMove", "x": 0, "y": 0, "origin": object{"type": "element", "element": b.find(selector, text)}},
		{"type": "pointerDown", "button": 0},
		{"type": "pointerUp", "button": 0},
	}}}})
}

// write types the keys. Control is held for the key that follows it.
func (b *firefoxTab) write(keys string) {
	b.t.Helper()
	var actions, held []object
	for key := range strings.SplitSeq(keys, "") {
		actions, held = append(actions, object{"type": "keyDown", "value": key}), append([]object{{"type": "keyUp", "value": key}}, held...)
		if key != controlKey {
			actions, held = append(actions, held...), nil
		}
	}
	b.call("input.performActions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": actions}}})
}

func (b *firefoxTab) open(path, table string) screen {
	b.t.Helper()
	b.call("input.setFiles", object{"element": b.find("#open-files", ""), "files": []string{path}})
	return b.await("the table "+table, func(s screen) bool { return s.Table == table && s.Banner == "" && s.settled() })
}

func (b *firefoxTab) runSQL(sql, firstHeader string) [][]string {
	b.t.Helper()
	b.click("[role=tab]", "SQL")
	b.click("#sql", "")
	b.write(controlKey + "a" + sql + controlKey + enterKey)
	return b.await("the answer", func(s screen) bool {
		return s.settled() && len(s.Rows) > 0 && strings.HasPrefix(s.Headers[0], firstHeader)
	}).Rows
}

func TestFirefoxOpensFiltersAndQueries(t *testing.T) {
	host := newStaticHost(t)
	b, all := newFirefoxTab(t, host), orders(1, orderCount)
	showsOrders(t, b.open(ordersFile(t), "orders"), all)

	b.click(shown+"[role=columnheader][aria-colindex='2'] button", "")
	b.click("[role=menuitem]", "Filter")
	b.click(".filter-editor input", "")
	b.write("Lima" + enterKey)
	lima := inCity(all, "Lima")
	showsOrders(t, b.await("the filtered rows", func(s screen) bool { return s.settled() && s.Total == len(lima) }), lima)
	equal(t, "a sum over the workers", b.runSQL("SELECT sum(id) AS total FROM orders", "total"), [][]string{{"5000050000"}})

	// This takes the full engine.
	b.click("[role=tab]", "Data")
	b.open(writeFile(t, t.TempDir(), "codes.csv", []byte("city;code\nLima;9007199254740993\n")), "codes")
	equal(t, "a join", b.runSQL("SELECT code, count(*) FROM orders JOIN codes USING (city) GROUP BY code", "code"), [][]string{{"9007199254740993", asJSON(len(lima))}})
}
