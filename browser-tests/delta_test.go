package browser_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// ways are the ways to hand folders to the page. Each ends up showing the first.
var ways = map[string]func(t *testing.T, dirs ...string) *tab{
	"dropped": func(t *testing.T, dirs ...string) *tab { b := newTab(t); b.drop(dirs...); return b },
	"served":  servedTab,
	"picked": func(t *testing.T, dirs ...string) *tab {
		b := newTab(t)
		for _, dir := range slices.Backward(dirs[1:]) {
			b.choose("input#open-folder", dir)
			b.find("#tables .name, [role=alert]", "^"+filepath.Base(dir))
		}
		b.choose("input#open-folder", dirs[0])
		return b
	},
}

// awaitVersion waits for the rows of a version. The bar and the grid change together.
func (b *tab) awaitVersion(version int) screen {
	b.t.Helper()
	return b.await(fmt.Sprint("version ", version), func(s screen) bool { return s.Version == fmt.Sprint(version) && s.settled() })
}

func (b *tab) goToVersion(version int) {
	b.t.Helper()
	b.click("#version", "")
	b.write(fmt.Sprint(version))
	b.press(input.Enter)
}

func (b *tab) goToTime(time string) {
	b.t.Helper()
	b.click("#versions time", "")
	b.write(time)
	b.press(input.Enter)
}

func TestDeltaFolderOpens(t *testing.T) {
	dir, readings := ledger(t, t.TempDir()).dir, sampleFolder(t)
	// These would show if the folder were read as plain files.
	writeFile(t, dir, "stray.parquet", encode(t, orders(900, 5)))
	for name, open := range ways {
		t.Run(name, func(t *testing.T) {
			b := open(t, dir, readings)
			s := b.awaitTable("ledger")
			showsOrders(t, s, ledgerAt(3))
			equal(t, "the version", s.Version, "3")
			contains(t, s.Versions, "latest", "2026-01-04 12:00:00 UTC", "by file time")
			equal(t, "whether Refresh is offered", strings.Contains(s.Versions, "Refresh"), name != "picked")
			equal(t, "the rows in the odd folder", b.query("SELECT sum(id) FROM ledger VERSION AS OF 1 WHERE id > 100").Rows, [][]string{{"6275"}})

			b.click("#tables button", "lake_readings")
			equal(t, "the sample's rows", b.awaitTable("lake_readings").Total, sampleRows)
			// No statistics answer this, so each file is read through its deletion vector.
			const scan = "SELECT count(DISTINCT reading_id), count(*) FROM lake_readings WHERE reading_id % 1 = 0"
			equal(t, "the rows scanned", b.query(scan).Rows, [][]string{{fmt.Sprint(sampleRows), fmt.Sprint(sampleRows)}})
		})
	}
}

func TestScriptOpensADeltaFolderAndGetsNotices(t *testing.T) {
	parent, files := t.TempDir(), map[string]string{}
	ledger(t, parent)
	check(t, fs.WalkDir(os.DirFS(parent), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(parent, path))
		files[path] = base64.StdEncoding.EncodeToString(content)
		return err
	}))
	b := newTab(t)
	var names []string
	b.eval(&names, `(files) => lakeglass.open(Object.entries(files).map(
		([path, base64]) => new File([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))], path)))`, files)
	equal(t, "names", names, []string{"ledger"})
	showsOrders(t, b.awaitTable("ledger"), ledgerAt(3))

	// These Files are all as new as the call, so only the commits' own times can find the version.
	const sql = "SELECT count(*) FROM ledger TIMESTAMP AS OF '2026-01-02 13:00:00'"
	result := b.query(sql)
	equal(t, "rows", result.Rows, [][]string{{"150"}})
	if len(result.Notices) == 0 {
		t.Fatal("no notice says which clock was used")
	}
	b.runSQL(sql)
	equal(t, "the notices in the SQL tab", b.answer().Notices, result.Notices)
}

// countLooks records each path that the page lists or opens in a dropped folder.
const countLooks = `() => {
	window.looks = [];
	addEventListener("drop", (event) => {
		const root = event.dataTransfer.items[0].webkitGetAsEntry();
		const folder = Object.getPrototypeOf(root);
		const {createReader, getFile} = folder;
		folder.createReader = function () { looks.push("list " + this.fullPath); return createReader.call(this); };
		folder.getFile = function (name, ...rest) { looks.push("open " + this.fullPath + "/" + name); return getFile.call(this, name, ...rest); };
	}, {capture: true});
}`

func TestOnlyTheLogIsListed(t *testing.T) {
	b := newTab(t)
	b.eval(nil, countLooks)
	b.open(ledger(t, t.TempDir()).dir, "ledger")
	var looks []string
	b.eval(&looks, `() => [...new Set(looks)].filter((look) => !look.startsWith("open /ledger/_delta_log/"))`)
	equal(t, "looks", looks, []string{"list /ledger/_delta_log", "open /ledger/c.parquet"})
}

func TestFolderOfTablesOpensEach(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	ledger(t, filepath.Join(lake, "bronze"))
	ledger(t, filepath.Join(lake, "silver")).commit("DELETE", removeAction("c.parquet"))
	ledger(t, filepath.Join(lake, ".Trash"))
	writeFile(t, lake, "plain/year=2025/part-0.parquet", encode(t, orders(1, 7)))
	writeFile(t, lake, "loose.parquet", encode(t, orders(1, 3)))
	writeFile(t, lake, "raw/orders.csv", []byte("id\n1\n"))
	for _, name := range []string{"dropped", "picked"} {
		t.Run(name, func(t *testing.T) {
			b := ways[name](t, lake)
			b.find(".notice", "Left out.*: lake/raw/$")
			equal(t, "tables", b.awaitTable("bronze_ledger").Tables, []string{"bronze_ledger", "plain", "silver_ledger", "loose"})
			for table, rows := range map[string]string{"bronze_ledger": "100", "silver_ledger": "0", "plain": "7", "loose": "3"} {
				equal(t, "the rows of "+table, b.query("SELECT count(*) FROM "+table).Rows, [][]string{{rows}})
			}
		})
	}
}

func TestTimeTravelKeepsTheView(t *testing.T) {
	b := newTab(t)
	b.open(ledger(t, t.TempDir()).dir, "ledger")
	b.filter("city", "is", "Oslo")
	b.answer()
	b.columnMenu("id", "Sort descending")
	chips := b.answer().Chips
	shows := func(version int) screen {
		t.Helper()
		s, want := b.awaitVersion(version), inCity(ledgerAt(version), "Oslo")
		slices.Reverse(want)
		showsOrders(t, s, want)
		equal(t, "chips", s.Chips, chips)
		return s
	}

	b.click("[aria-label='Previous version']", "")
	contains(t, shows(2).Versions, "of 3", "2026-01-03 12:00:00 UTC")
	b.find("#table-heading p", "^150 rows")
	b.goToVersion(0)
	shows(0)
	b.click("[aria-label='Next version']", "")
	shows(1)
	b.click("#versions button", "Back to latest")
	equal(t, "notices", shows(3).Notices, []string{})

	b.goToTime("2026-02-30")
	b.find(".time-picker input:invalid", "")
	b.press(input.Escape)
	b.goToTime("2026-01-03T13:00+01:00")
	shows(2)
	b.goToTime("2026-01-03 11:59:59.999999 UTC")
	contains(t, strings.Join(shows(1).Notices, " "), "file time")
	b.goToTime("2030-01-01")
	contains(t, strings.Join(shows(3).Notices, " "), "after")

	b.goToVersion(2)
	shows(2)
	b.goToVersion(4)
	contains(t, b.awaitAlert("ledger"), "4", "0 to 3")
	shows(2)
	b.click(shown+".toolbar button", "Edit as SQL")
	contains(t, b.statement(), "FROM `ledger` VERSION AS OF 2")
}

func TestFilterRestsWhileItsColumnIsMissing(t *testing.T) {
	type noted struct {
		order
		Note string `parquet:"note"`
	}
	d := ledger(t, t.TempDir())
	d.commit("WRITE", orderSchema(field("note", "string", object{})), d.add("d.parquet", 1, encode(t, []noted{{orders(200, 1)[0], "late"}})))
	b := newTab(t)
	b.open(d.dir, "ledger")
	b.filter("note", "is", "late")
	equal(t, "rows", b.answer().Total, 1)

	b.click("[aria-label='Previous version']", "")
	s := b.awaitVersion(3)
	showsOrders(t, s, ledgerAt(3))
	contains(t, s.Chips[0], "`note` = 'late'", "not in this version")

	b.click("[aria-label='Next version']", "")
	equal(t, "rows", b.awaitVersion(4).Rows, [][]string{append(orders(200, 1)[0].text(), "late")})
}

func TestRefreshTakesInNewCommits(t *testing.T) {
	for _, name := range []string{"dropped", "served"} {
		t.Run(name, func(t *testing.T) {
			d := ledger(t, t.TempDir())
			b := ways[name](t, d.dir)
			b.awaitTable("ledger")
			b.click("#versions button", "Refresh")
			b.find(".notice", "^No new commits")

			d.commit("WRITE", d.add("new/d.parquet", 10, encode(t, orders(101, 10))))
			equal(t, "rows before the refresh", b.query("SELECT count(*) FROM ledger").Rows, [][]string{{"100"}})
			b.click("#versions button", "Refresh")
			equal(t, "rows", b.awaitVersion(4).Total, 110)
			equal(t, "the new rows", b.query("SELECT sum(id) FROM ledger WHERE id > 100").Rows, [][]string{{"1055"}})

			// Someone who looks at the past stays there.
			b.goToVersion(1)
			b.awaitVersion(1)
			d.commit("DELETE", removeAction("new/d.parquet"))
			b.click("#versions button", "Refresh")
			s := b.await("the new commit", func(s screen) bool { return strings.Contains(s.Versions, "of 5") && s.settled() })
			showsOrders(t, s, ledgerAt(1))
		})
	}
}

func TestColumnsTabShowsWhatTheLogStates(t *testing.T) {
	parent := t.TempDir()
	d := newDeltaTable(t, filepath.Join(parent, "rules"))
	id := field("id", "long", object{"comment": "<b>One</b> for each order", "delta.identity.start": 10, "delta.identity.step": 5, "delta.identity.allowExplicitInsert": false})
	id["nullable"] = false
	fields := []object{id, field("city", "string", object{"CURRENT_DEFAULT": "'Oslo'"}), field("twice", "long", object{"delta.generationExpression": "id * 2"})}
	features := object{"protocol": object{"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": []string{"domainMetadata", "clustering"}}}
	d.commit("CREATE TABLE", protocolAction(), metadataAction([]string{"city"}, object{}, fields...))
	d.commit("REPLACE TABLE", features, metadataAction(nil, object{"delta.constraints.positive": "id > 0"}, fields...),
		object{"domainMetadata": object{"domain": "delta.clustering", "configuration": `{"clusteringColumns":[["twice"]]}`, "removed": false}})
	b := newTab(t)
	b.open(d.dir, "rules")
	b.click("[role=tab]", "Columns")
	b.find(".schema tr", "id.*<b>One</b> for each order.*not null.*identity.*10.*5")
	b.find(".schema tr", "city.*default 'Oslo'")
	b.find(".schema tr", `twice.*clustering.*generated id \* 2`)
	b.find(".schema dl", `Clustered bytwice.*positive CHECK \(id > 0\)`)

	b.click("[aria-label='Previous version']", "")
	b.find(".schema tr", "city.*partition")
	if about := b.find(".schema dl", "Partitioned bycity").MustText(); strings.Contains(about, "CHECK") {
		t.Errorf("version 0 has no constraint, but shows %q", about)
	}
}

func TestBadDeltaTablesSayWhy(t *testing.T) {
	parent := t.TempDir()
	vacuumed := ledger(t, parent)
	check(t, os.Remove(filepath.Join(vacuumed.dir, "a.parquet")))
	future := newDeltaTable(t, filepath.Join(parent, "future"))
	future.commit("CREATE TABLE", protocolAction("teleportation"), orderSchema())
	data := encode(t, orders(1, 5))
	relative, absolute := writeFile(t, parent, "relative.parquet", data), writeFile(t, parent, "absolute.parquet", data)
	clone := newDeltaTable(t, filepath.Join(parent, "clone"))
	clone.commit("CLONE", protocolAction(), orderSchema(), addAction("../"+filepath.Base(relative), 5, len(data)))
	clone.commit("CLONE", removeAction("../"+filepath.Base(relative)), addAction(filepath.ToSlash(absolute), 5, len(data)))

	for name, open := range ways {
		t.Run(name, func(t *testing.T) {
			b := open(t, vacuumed.dir, future.dir, clone.dir)
			b.saysOf("future", "teleportation")
			equal(t, "the number of tables", len(b.awaitTable("ledger").Tables), 2)

			b.goToVersion(0)
			contains(t, b.awaitAlert("a.parquet"), "VACUUM", "2 to 3")
			b.click("#versions button", "Back to latest")
			showsOrders(t, b.awaitVersion(3), ledgerAt(3))

			b.click("#tables button", "clone")
			b.saysOf("absolute.parquet", "outside the table's folder")
			b.goToVersion(0)
			b.saysOf("relative.parquet", "outside the table's folder")
		})
	}
}

func TestEarlierVersionsOutliveABadLatestOne(t *testing.T) {
	b, d := newTab(t), ledger(t, t.TempDir())
	d.commit("ADD FEATURE", protocolAction("teleportation"))
	b.drop(d.dir)
	contains(t, b.awaitAlert("ledger"), "teleportation", "0 to 3")
	b.goToVersion(0)
	showsOrders(t, b.awaitVersion(0), ledgerAt(0))
	b.click("[aria-label='Next version']", "")
	showsOrders(t, b.awaitVersion(1), ledgerAt(1))
	b.click("[role=tab]", "History")
	b.awaitView("History", "CREATE TABLE")
}

func TestLogAloneIsRefused(t *testing.T) {
	b := newTab(t)
	b.drop(filepath.Join(ledger(t, t.TempDir()).dir, "_delta_log"))
	b.saysOf("_delta_log", "open the folder that holds it")
}
