package browser_test

import (
	"strings"
	"time"
)

// A screen is what the page shows at one moment, read through its ARIA roles.
type screen struct {
	Table   string
	Tables  []string
	Alerts  []string
	Banner  string
	Chips   []string
	Status  string
	Working bool
	Notices []string
	// Version is the number in the version bar, and Versions the rest of its text.
	Version, Versions string
	// Loaded says that every cell in sight has its value.
	Loaded bool
	// Total is -1 while rows are being counted.
	Total       int
	Headers     []string
	FirstColumn int
	// FirstRow is the number of Rows[0], counted from 1.
	FirstRow int
	Rows     [][]string
	// Active is the text of the active cell, if all of it is in sight.
	Active string
	// Fragment is that of the address, with its "#".
	Fragment string
}

const readScreen = `async (shown) => {
	for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
	const all = (selector, root = document) => [...root.querySelectorAll(selector)].filter((each) => each.checkVisibility());
	const texts = (selector, root) => all(selector, root).map((each) => each.textContent);
	const grid = all(shown + "[role=grid]")[0] ?? document.createElement("div");
	const rows = all("[role=rowgroup] [role=row]", grid);
	const active = document.getElementById(grid.getAttribute("aria-activedescendant"));
	const inSight = ({left, right, top, bottom}) =>
		[[left + 2, top + 2], [right - 2, bottom - 2]].every(([x, y]) => active.contains(document.elementFromPoint(x, y)));
	return {
		fragment: location.hash,
		table: texts("#table-heading h1").join(),
		tables: texts("#tables .name"),
		alerts: texts("[role=alert]"),
		banner: texts("#loading-footers").join(),
		chips: texts(shown + ".chip"),
		status: texts(shown + ".facts > *").join(" | "),
		working: all(shown + ".work, .notice.pending").length > 0,
		notices: texts(shown + "[aria-label=Notices] li"),
		version: all("#version")[0]?.value ?? "",
		versions: all("#versions")[0]?.innerText ?? "",
		loaded: grid.ariaBusy === "false",
		total: Math.max(-1, Number(grid.ariaRowCount) - 1),
		headers: all("[role=columnheader]", grid).map((each) => texts(".name, .type", each).join(" ")),
		firstColumn: Number(all("[role=columnheader]", grid)[0]?.ariaColIndex ?? 0),
		firstRow: Number(rows[0]?.ariaRowIndex ?? 1) - 1,
		rows: rows.map((row) => texts("[role=gridcell]", row)),
		active: active && inSight(active.getBoundingClientRect()) ? active.textContent : "",
	};
}`

func (s screen) lastRow() int { return s.FirstRow + len(s.Rows) - 1 }

func (s screen) settled() bool { return s.Loaded && !s.Working }

func (b *tab) look() (s screen) {
	b.t.Helper()
	b.eval(&s, readScreen, shown)
	return s
}

// await looks until the page is as described. A message that appears meanwhile ends the test.
func (b *tab) await(what string, reached func(screen) bool) screen {
	b.t.Helper()
	known := -1
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		s := b.look()
		if reached(s) {
			return s
		}
		if known < 0 {
			known = len(s.Alerts)
		}
		if len(s.Alerts) > known || time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s; the page shows %s", what, asJSON(s))
		}
	}
}

// answer waits until the work is done and the rows in sight have loaded.
func (b *tab) answer() screen {
	b.t.Helper()
	s := b.await("an answer", screen.settled)
	if len(s.Alerts) > 0 {
		b.t.Fatalf("the page says %q", s.Alerts)
	}
	return s
}

func (b *tab) awaitTable(name string) screen {
	b.t.Helper()
	return b.await("the table "+name, func(s screen) bool { return s.Table == name && s.Banner == "" && s.settled() })
}

// awaitTableName does not wait for its rows.
func (b *tab) awaitTableName(name string) {
	b.t.Helper()
	b.await("the table "+name, func(s screen) bool { return s.Table == name })
}

// awaitAlert waits for a message that holds text, and returns all of the message.
func (b *tab) awaitAlert(text string) (message string) {
	b.t.Helper()
	b.await("a message about "+text, func(s screen) bool {
		for _, message = range s.Alerts {
			if strings.Contains(message, text) {
				return true
			}
		}
		return false
	})
	return message
}
