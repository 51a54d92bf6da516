package browser_test

import (
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// A tour goes to every view, dialog and panel, for the checks and pictures that must cover them all.
type tour struct {
	*tab
	see func(name string)
}

func (b *tab) takeTour(see func(name string)) {
	b.t.Helper()
	visitor := tour{b, see}
	visitor.landing()
	visitor.data()
	visitor.columns()
	visitor.analysis()
	visitor.sql()
	visitor.history()
	visitor.layout()
	visitor.habits()
	visitor.files()
	visitor.comparison()
}

// popup visits the dialog or menu that has just been asked for, and closes it.
func (b tour) popup(name string) {
	b.t.Helper()
	b.find(":popover-open, dialog[open]", "")
	b.see(name)
	b.press(input.Escape)
}

func (b tour) landing() {
	b.see("landing")
	b.reach("#landing button", "Open a URL")
	b.popup("open-url")
	b.reach("#open-sample", "")
	b.awaitTable("lake_readings")
}

// awaitProfiles waits for the charts in the grid's header.
func (b tour) awaitProfiles() {
	b.t.Helper()
	b.find(shown+"[role=grid]:has(.header-profile):not(:has(.profile-chart.waiting))", "")
}

func (b tour) data() {
	b.awaitProfiles()
	b.see("data")
	for _, name := range []string{"Filter", "Columns", "Export"} {
		b.reach(shown+"button", name)
		b.popup("data-" + name)
	}
	b.reach(shown+"[role=columnheader] button", "")
	b.popup("column-menu")
	b.clickOn(b.find(shown+"[role=gridcell]", ""), proto.InputMouseButtonRight)
	b.popup("cell-menu")
	b.click(shown+"[role=gridcell]", "")
	b.press(input.Enter)
	b.find(shown+".viewer", "")
	b.see("cell-viewer")
	b.press(input.Escape)
	b.columnMenu("reading_id", "Filter")
	b.popup("filter")
	b.filter("reading_id", "is not", "1")
	b.answer()
	b.awaitProfiles()
	b.see("data-filtered")
	b.reach("#copy-link", "")
	b.popup("copy-link")
	b.reach("#versions button", `\d{4}-`)
	b.popup("go-to-time")
}

func (b tour) analysis() {
	b.reach("[role=tab]", "Data")
	b.answer()
	b.reach(shown+"[role=gridcell]", "")
	b.press(input.ControlLeft, input.Space)
	b.find(".range-totals[aria-busy=false] strong", "")
	b.see("selection")
	b.reach(shown+"[aria-label='Row panel']", "")
	b.find(".viewer .row-origin button", "")
	b.see("row-panel")
	b.press(input.Escape)
	b.reach(shown+".row-search input", "")
	b.write("2592")
	b.press(input.Enter)
	b.find(".grid mark", "")
	b.see("search")
	for _, step := range [][2]string{{"Group", "lake"}, {"Pivot", "sky"}} {
		b.reach(shown+".toolbar button", step[0])
		b.write(step[1])
		b.press(input.Enter)
		b.answer()
	}
	b.see("pivot")
}

func (b tour) sql() {
	b.reach("[role=tab]", "SQL")
	b.find("#sql", "")
	b.see("sql-empty")
	b.runSQL("SELECT lake, round(avg(water_temp_c), 1) AS mean, count(*) AS readings\nFROM lake_readings\nGROUP BY lake ORDER BY mean DESC")
	b.answer()
	b.see("sql")
	b.reach(".sql-foot button", "Chart")
	b.find(".chart canvas", "")
	b.see("chart")
	b.reach(".sql-foot button", "Plan")
	b.reach(".pane button", "Measure")
	b.find(".plan-step dl", "")
	b.see("plan")
	b.reach(".sql-foot button", "Rows")
	b.reach(".sql-foot button", "Save")
	b.popup("save-query")
	b.reach(".sql-head button", "Recent")
	b.popup("recent-queries")
	b.runSQL("SELECT laek FROM lake_readings")
	b.awaitAlert("laek")
	b.see("sql-error")
}

func (b tour) columns() {
	b.reach("[role=tab]", "Columns")
	b.find(".schema tbody[aria-busy=false]", "")
	b.reach(".schema tbody:nth-of-type(3) .opener", "")
	b.find(".top-values li", "")
	b.see("columns")
	b.reach(".comparison button", "Compare versions")
	b.see("columns-versions")
	b.press(input.Enter)
	b.find(".schema tr.other .histogram", "")
	b.see("columns-compared")
}

func (b tour) layout() {
	b.reach("[role=tab]", "Layout")
	b.awaitView("Layout", "Where the bytes go")
	b.see("layout")
	b.reach(shown+".sheet .link", "")
	b.awaitView("Layout", "Column chunks")
	b.see("layout-column")
	b.reach(shown+".sheet .link", "")
	b.awaitView("Layout", "Pages")
	b.see("layout-pages")
}

func (b tour) habits() {
	b.press(input.ControlLeft, input.KeyK)
	b.find(".palette [role=option]", "")
	b.popup("palette")
	b.press(input.ShiftLeft, input.Key('?'))
	b.find(".shortcuts dl", "")
	b.popup("shortcuts")
	var canUnfold bool
	if b.eval(&canUnfold, `() => document.querySelector("#tables .unfold").checkVisibility()`); canUnfold {
		b.reach("#tables .unfold", "")
		b.find(".column-entry", "")
		b.see("column-tree")
	}
}

func (b tour) comparison() {
	b.dismissAlerts()
	b.drop(writeFile(b.t, b.t.TempDir(), "offers.csv", []byte("item,price\ntea,1.75\njam,3.00\n")))
	b.awaitTable("offers")
	b.reach("[role=tab]", "Changes")
	b.awaitView("Changes", "Compare two tables")
	b.see("compare-form")
	b.reach(shown+".range-form > .primary", "Compare")
	b.awaitView("Changes", "unchanged")
	b.see("compare")
}

func (b tour) history() {
	b.reach("[role=tab]", "History")
	b.awaitView("History", "")
	b.see("history")
	b.reach(shown+"[aria-label^='Changes of commit']", "")
	b.awaitView("Changes", "")
	b.see("changes")
	b.reach(shown+".changes a", "History")
	b.awaitView("Changes", "Commits that touched it")
	b.see("row-history")
}

func (b tour) files() {
	b.drop(writeFile(b.t, b.t.TempDir(), "prices.csv", []byte("Prices\n\nitem;price;day\ntea;1,50;03/04/2026\nrye;2,25;05/04/2026\n")))
	b.awaitTableName("prices")
	b.reach("[role=tab]", "Data")
	b.awaitTable("prices")
	b.see("notices")
	b.reach("#table-heading button", "Read as")
	b.popup("read-as")
	b.drop(writeFile(b.t, b.t.TempDir(), "cut.parquet", []byte("PAR1 and no more")))
	b.awaitAlert("cut.parquet")
	b.see("bad-file")
}
