package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
)

const (
	ok      = http.StatusOK
	refused = http.StatusUnprocessableEntity
)

// The counts are those in the sample's own operationMetrics.
func TestViewsOfTheSample(t *testing.T) {
	t.Parallel()
	handler := servedSample(t)
	open := func(t *testing.T, section string) reading { return read(t, handler, "/tables/lake_readings/"+section) }

	t.Run("history", func(t *testing.T) {
		history := open(t, "history").says(ok, "23 commits", "by in-commit timestamp", "14 RESTORE The report job wrote Fahrenheit",
			"2025-07-04 08:47:00 quality-review", "ADD COLUMNS Schema changed", "Version 22, MERGE: 105,048 rows").lacks("<script")
		if got := history.href("Open version 13 in the grid"); got != "/#v=1&table=lake_readings&version=13" {
			t.Errorf("version 13 links to %q", got)
		}
		open(t, "history?operation=DELETE").says(ok, "ashore for repairs").lacks("Fahrenheit")
		open(t, "history?show=schema").says(ok, "Changes of commit 9").lacks("Changes of commit 8")
	})
	t.Run("version", func(t *testing.T) {
		open(t, "versions/8").says(ok, "reading_id bigint NOT NULL Unique, and in order of time", "CHECK constraints", "1–50 of").lacks("oxygen_mg_l")
		open(t, "versions/22").says(ok, "oxygen_mg_l", "105,048 rows").click("Next").says(ok, "51–100 of 105,048")
		open(t, "versions/0").says(ok, "This version has no rows")
	})
	t.Run("one commit", func(t *testing.T) {
		open(t, "changes").says(ok, "What commit 22 changed", "8 + inserted 24 Δ updated 8 − deleted", "Year-end review").
			click("8 − deleted").says(ok, "Deleted rows").lacks("<del>", "Inserted")
		open(t, "history").click("Changes of commit 4").says(ok, "0 + inserted 112 Δ updated", "water_temp_c 112", "3 was 25.7 → now 25.3").
			click("Next").click("Next").says(ok, "101–112 of 112")
		open(t, "changes?from=7&to=7").says(ok, "only rearranged")
		open(t, "changes?from=9&to=9").says(ok, "Column added oxygen_mg_l", "No rows changed")
		open(t, "changes?from=2&to=2").says(ok, "CHECK constraint")
	})
	t.Run("a mistake and its repair", func(t *testing.T) {
		open(t, "changes?from=13&to=14").says(ok, "17,280 Δ updated").click("air_temp_c 17,280").
			says(ok, "Rows where air_temp_c changed", "14 RESTORE quality-review", "13 UPDATE report-export")
		open(t, "changes?base=14&to=12&mode=netChanges").says(ok, "from version 12 to version 14", "No rows differ")
	})
	t.Run("row", func(t *testing.T) {
		for _, row := range []string{"is.reading_id=3", "version=1&is.buoy=VIC-1&is.measured_at=2025-01-01T00:00:00Z", "version=3&id=2"} {
			story := open(t, "rows?"+row).says(ok, "Followed by its row id", "water_temp_c was 25.7 → now 25.3")
			if got := fmt.Sprint(regexp.MustCompile(`Commit \d+`).FindAllString(story.text, -1)); got != "[Commit 1 Commit 4 Commit 22]" {
				t.Errorf("%s was touched by %s", row, got)
			}
		}
		open(t, "changes?from=6&to=6").click("History of row 1").says(ok, "Inserted Commit 5", "Deleted Commit 6")
		open(t, "rows?is.lake=Biwa").says(ok, "Several rows have these values")
	})
}

func TestViewsMatchRowsByAKey(t *testing.T) {
	handler := handlerFor(t, testPage, orders(t).folder)
	unpaired := read(t, handler, "/tables/orders/changes?from=1").says(ok, "3 + inserted 0 Δ updated 2 − deleted", "id is unique", "without a key")
	paired := unpaired.click("Match rows by id").says(ok, "1 + inserted 2 Δ updated 0 − deleted", "A was pending → now paid", "A was paid → now refunded").
		lacks("without a key")
	paired.click("History of row 1").says(ok, "Followed by id", "Inserted Commit 0", "Updated Commit 1", "Updated Commit 3").lacks("Commit 2")
	unpaired.click("History of row 1").says(ok, "Followed by id", "Updated Commit 3")
	read(t, handler, "/tables/orders/rows?is.id=A&key=").says(ok, "Followed by its values", "Inserted Commit 3").lacks("Commit 1")

	read(t, handler, "/tables/orders/changes?from=1&to=3&mode=netChanges&key=ID").says(ok, "1 + inserted 1 Δ updated", "A was pending → now refunded")
	read(t, handler, "/tables/orders/changes?from=1&to=3&mode=none").says(ok, "8 + inserted 0 Δ updated 7 − deleted")
	read(t, handler, "/tables/orders/changes?from=1&key=id,status").says(ok, "3 + inserted 0 Δ updated 2 − deleted")
	// A start is the first commit at or after the time, and an end the last at or before it.
	read(t, handler, "/tables/orders/changes?from=2026-01-01+00:30:00&to=2026-01-01T02:59:59Z&key=id").
		says(ok, "What commits 1 to 2 changed", "1 + inserted 1 Δ updated", `role="note"`, "file time")
}

func TestViewOpenedAsQueryGivesTheRowsShown(t *testing.T) {
	table := orders(t)
	link := read(t, handlerFor(t, testPage, table.folder), "/tables/orders/changes?from=1&key=id&column=status").href("Open as query")
	fragment, err := url.ParseQuery(strings.TrimPrefix(link, "/#"))
	table.check(err)
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), delta.New())
	defer session.Close()
	_, err = session.Open(t.Context(), fragment.Get("table"), table.folder)
	table.check(err)
	result, err := queryAll(t.Context(), session, fragment.Get("sql"))
	table.check(err)
	var statuses []string
	for _, row := range result.Rows {
		statuses = append(statuses, row[0].Text)
	}
	if got := strings.Join(statuses, " "); got != "pending paid paid refunded" {
		t.Errorf("%s gave %s", fragment.Get("sql"), got)
	}
}

func TestViewsSayWhatIsWrongAndKeepTheForm(t *testing.T) {
	table := orders(t)
	handler := handlerFor(t, testPage, table.folder)
	for _, test := range []struct {
		section string
		status  int
		phrases []string
	}{
		{"changes?from=soon&to=2&mode=netChanges&key=id", 400, []string{"from must be a version", `value="soon"`, `value="2"`, `"netChanges" aria-pressed="true"`, `"id" checked`}},
		{"changes?from=1&to=-1", 400, []string{"to must be a version", `value="1"`}},
		{"changes?from=99999999999999999999", 400, []string{"from must be a version"}},
		{"changes?from=3&to=1", 400, []string{"from must not be later than to"}},
		{"changes?from=1&mode=all", 400, []string{"mode must be none, dropCarryovers or netChanges", `value="1"`}},
		{"changes?from=1&key=email", 400, []string{`"email", which is not a column`}},
		{"changes?column=email", 400, []string{`"email" is not a column`}},
		{"changes?change=upsert", 400, []string{"change must be"}},
		{"changes?page=x", 400, []string{"page must be a whole number"}},
		{"changes?base=2&to=2", 400, []string{"two different versions"}},
		{"changes?from=1&to=9", 404, []string{"0 to 3", `value="9"`}},
		{"changes?from=9", 404, []string{"0 to 3"}},
		{"changes?from=2030-01-01", 404, []string{`value="2030-01-01"`}},
		{"changes?from=0&key=status&mode=netChanges", refused, []string{"paid", `"status" checked`}},
		{"versions/4", 404, []string{"0 to 3"}},
		{"versions/latest", 400, []string{"a version is a whole number"}},
		{"history?show=all", 400, []string{"show must be"}},
		{"history?at=7", 404, []string{"versions 0 to 3"}},
		{"rows", 400, []string{"no row is named"}},
		{"rows?is.id=Z", 404, []string{"version 3 has no such row"}},
		{"layout", 404, []string{"No such view"}},
	} {
		t.Run(test.section, func(t *testing.T) {
			read(t, handler, "/tables/orders/"+test.section).says(test.status, test.phrases...).lacks(filepath.Dir(table.folder), "line 1,")
		})
	}
	read(t, handler, "/tables/ordres/history").says(http.StatusNotFound, "No such table").click("orders").says(ok, "4 commits")
}

func TestViewsKeepNamesAndValuesAsText(t *testing.T) {
	const name, key, column = "a `b` & 'c' #1%", "it's `id`, \\", "<b>bold</b>"
	table := newStringTable(t, name, key, column)
	table.rewrite("<b>WRITE", `' OR ''='\|<b>old`, "caf\xe9|same")
	table.rewrite("it's", `' OR ''='\|<b>new`, "caf\xe9|same")
	history := read(t, handlerFor(t, testPage, table.folder), "/tables/").click(name).says(ok, "<b>WRITE").lacks("<b>WRITE")
	history.click("Changes of commit 1").click("Match rows by "+key).says(ok, "was <b>old → now <b>new").lacks("<b>old", column).
		click(column+" 1").click("History of row 1").says(ok, "Inserted Commit 0", "Updated Commit 1").lacks("<b>new", column, "Several rows")
	history.click("Details of version 1").says(ok, column).lacks(column).click("History of row 2").says(ok, `caf\xe9`, "Inserted Commit 0")
	read(t, history.handler, history.path+"?operation=it%27s").says(ok, "Changes of commit 1").lacks("Changes of commit 0")
	read(t, history.handler, history.path+"?operation="+url.QueryEscape(`\' OR true --`)).says(ok, "No commit matches")
	read(t, history.handler, strings.Replace(history.path, "history", "changes?from=", 1)+url.QueryEscape(`"><b>0' --`)).says(400).lacks(`"><b>0`)
}

func TestViewsMarkVacuumedVersions(t *testing.T) {
	table := orders(t)
	table.check(os.Remove(filepath.Join(table.folder, "0.parquet")))
	history := read(t, handlerFor(t, testPage, table.folder), "/tables/orders/history").says(ok, "0 WRITE vacuumed").lacks("Open version 0 ")
	place := filepath.Dir(table.folder)
	history.click("Details of version 0").says(refused, "0.parquet", "1 to 3", "status string").lacks(place)
	history.click("Changes of commit 1").says(refused, "0.parquet", `name="from" value="1"`).lacks(place)
	history.click("Changes of commit 3").click("All commits").says(ok, "What commits 2 to 3 changed").
		click("History of row 1").says(ok, "Only the commits after version 1 were searched")
}

func TestViewsOfATableWhoseNewestVersionIsUnreadable(t *testing.T) {
	table := orders(t)
	table.commit("UPGRADE PROTOCOL", action{"protocol": action{
		"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": []string{"fromTheFuture"}, "writerFeatures": []string{"fromTheFuture"},
	}})
	history := read(t, handlerFor(t, testPage, table.folder), "/tables/orders/history")
	for range 2 {
		history = history.click("History").says(ok, "5 commits", "fromTheFuture", "UPGRADE PROTOCOL unsupported").lacks("Open version 4 ")
	}
	history.click("Details of version 4").says(refused, "fromTheFuture", "0 to 3")
	history.click("Changes").says(ok, "What commit 3 changed").click("History of row 1").says(ok, "Inserted Commit 0", "Updated Commit 3")
}

func TestRowViewStartsWhereTheRowCanBeFollowed(t *testing.T) {
	t.Run("rows tracked midway", func(t *testing.T) {
		table := orders(t)
		table.commit("UPGRADE PROTOCOL", action{"protocol": action{"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": []string{"rowTracking", "domainMetadata"}}})
		table.ids = 100
		table.rewrite("WRITE", "refunded|A")
		enabled := table.metadata(action{})
		enabled["metaData"].(action)["configuration"] = action{
			"delta.enableRowTracking": "true", "delta.rowTracking.materializedRowIdColumnName": "_id", "delta.rowTracking.materializedRowCommitVersionColumnName": "_version",
		}
		table.commit("SET TBLPROPERTIES", enabled)
		table.rewrite("WRITE", "paid|D")
		handler := handlerFor(t, testPage, table.folder)
		read(t, handler, "/tables/orders/rows?version=6&id=100").says(ok, "row id, 100", "after version 6 were searched: rows had no ids", "Deleted Commit 7")
		read(t, handler, "/tables/orders/rows?version=6&id=100&key=id").says(ok, "Inserted Commit 0", "Updated Commit 3", "Deleted Commit 7")
		read(t, handler, "/tables/orders/changes?from=1").click("History of row 1").says(ok, "Followed by id", "Deleted Commit 7")
	})
	t.Run("a column of another type", func(t *testing.T) {
		table := orders(t)
		for _, kind := range []string{"string", "date"} {
			reshaped := table.metadata(action{})
			about := reshaped["metaData"].(action)
			about["schemaString"] = strings.Replace(about["schemaString"].(string), "}]", `},{"name":"due","type":"`+kind+`","nullable":true,"metadata":{}}]`, 1)
			table.commit("REPLACE COLUMNS", reshaped)
			table.rewrite("UPDATE", "due "+kind+"|A")
		}
		read(t, handlerFor(t, testPage, table.folder), "/tables/orders/rows?is.id=A&key=id").says(ok, "after version 6 were searched", "was due string → now due date")
	})
	t.Run("a suggested key that once repeated", func(t *testing.T) {
		table := newStringTable(t, "orders", "id", "status")
		table.rewrite("WRITE", "A|paid", "A|pending")
		table.rewrite("UPDATE", "A|refunded")
		read(t, handlerFor(t, testPage, table.folder), "/tables/orders/rows?is.id=A").says(ok, "cannot be followed by id", "Followed by its values", "Inserted Commit 1")
	})
}

func TestViewsFollowTheFolder(t *testing.T) {
	table := orders(t)
	handler := handlerFor(t, testPage, table.folder)
	history := func() reading { return read(t, handler, "/tables/orders/history").lacks(filepath.Dir(table.folder)) }
	history().says(ok, "4 commits")
	table.commit("CHANGE COLUMN", table.metadata(action{"comment": "Free text", "CURRENT_DEFAULT": "'new'", "delta.generationExpression": "upper(id)"}))
	history().says(ok, "5 commits").click("Details of version 4").says(ok, "Default 'new' Generated upper(id) Free text").
		click("What it changed").says(ok, "Comment status added: + Free text")

	table.check(os.RemoveAll(table.folder))
	history().says(refused, "no such file or folder")
	replacement := newStringTable(t, "orders", "total")
	replacement.rewrite("CREATE TABLE", "12")
	table.check(os.Rename(replacement.folder, table.folder))
	history().says(ok, "1 commit,", "CREATE TABLE")

	longer := newStringTable(t, "orders", "total")
	longer.rewrite("REPLACE TABLE", "13")
	longer.rewrite("UPDATE", "14")
	table.check(os.Chtimes(filepath.Join(longer.folder, firstCommit), firstCommitTime, firstCommitTime.Add(time.Second)))
	table.check(errors.Join(os.RemoveAll(table.folder), os.Rename(longer.folder, table.folder)))
	history().says(ok, "2 commits", "REPLACE TABLE").lacks("CREATE TABLE")
}

func TestViewOfALongHistoryIsPaged(t *testing.T) {
	t.Parallel()
	table := orders(t)
	for table.commits < 10_000 {
		table.commit("SET TBLPROPERTIES")
	}
	handler := handlerFor(t, testPage, table.folder)
	first := read(t, handler, "/tables/orders/history").says(ok, "10,000 commits", "1–50 of 10,000", "A bar is 84 versions", "Versions 0 to 83: 2 to 3 rows")
	if len(first.html) > 150_000 {
		t.Errorf("a page takes %d bytes", len(first.html))
	}
	first.click("Next").says(ok, "Changes of commit 9949", "Changes of commit 9900").lacks("commit 9950", "commit 9899")
	read(t, handler, "/tables/orders/history?at=5000").says(ok, "4,951–5,000 of", `class="marked"`)
	read(t, handler, "/tables/orders/history?page=999").says(ok, "9,951–10,000 of")
	read(t, handler, "/tables/orders/changes").says(ok, "What commit 3 changed")
}

func TestViewOfAWideTableHasShorterPages(t *testing.T) {
	t.Parallel()
	var columns []string
	for i := range 2500 {
		columns = append(columns, fmt.Sprint("c", i))
	}
	table := newStringTable(t, "wide", columns...)
	table.rewrite("WRITE", slices.Repeat([]string{strings.Join(columns, "|")}, 5)...)
	handler := handlerFor(t, testPage, table.folder)
	for _, section := range []string{"changes", "versions/0"} {
		read(t, handler, "/tables/wide/"+section).says(ok, "1–4 of 5").click("Next").says(ok, "5–5 of 5")
	}
}

func TestVersionViewShowsIdentityAndLayout(t *testing.T) {
	table := newStringTable(t, "orders", "id")
	table.commit("CREATE TABLE")
	table.commit("CLUSTER BY",
		action{"protocol": action{"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": []string{"clustering", "domainMetadata", "identityColumns"}}},
		table.metadata(action{"delta.identity.start": 100, "delta.identity.step": 5, "delta.identity.allowExplicitInsert": false}),
		action{"domainMetadata": action{"domain": "delta.clustering", "configuration": `{"clusteringColumns":[["id"]]}`, "removed": false}})
	partitioned := newStringTable(t, "visits", "day", "page")
	partitioned.commit("CREATE TABLE")
	layout := partitioned.metadata(action{})
	layout["metaData"].(action)["partitionColumns"] = []string{"day"}
	partitioned.commit("REPLACE TABLE", layout)

	handler := handlerFor(t, testPage, table.folder, partitioned.folder)
	read(t, handler, "/tables/orders/versions/1").says(ok, "Clustered by id", "id string Clustering Identity", "START WITH 100 INCREMENT BY 5").
		click("What it changed").says(ok, "Clustering added: + id")
	read(t, handler, "/tables/visits/versions/1").says(ok, "Partitioned by day", "day string Partition page string")
}

func TestViewFromAnotherSiteWaitsForAClick(t *testing.T) {
	handler := handlerFor(t, testPage, orders(t).folder)
	for _, site := range []string{"cross-site", "same-site"} {
		for _, path := range []string{"/tables/orders/changes?from=1", "/tables/absent/history", "/tables/"} {
			expect(t, get(handler, path, "Sec-Fetch-Site", site), http.StatusForbidden, `href="`+path+`">Open it`)
		}
	}
	response := get(handler, "/tables/orders/history", "Sec-Fetch-Site", "same-origin")
	expect(t, response, ok, "4 commits")
	if response.Header().Get("Content-Security-Policy") == "" || response.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("the server's guard is missing: %v", response.Header())
	}
}

func TestViewedTablesHaveTheEnginesNames(t *testing.T) {
	var sources []string
	for _, name := range []string{"orders", "Orders.delta", "v1.2", ".hidden", "orders"} {
		table := newStringTable(t, name, "id")
		table.rewrite("WRITE", "1")
		sources = append(sources, table.folder+string(filepath.Separator))
	}
	sources = append(sources, sources[0]+"0.parquet", sources[0]+"*.parquet")
	session := explore.NewSession(explore.Options{}, disk.New(), parquet.New(), delta.New(), folder.New())
	defer session.Close()
	index := read(t, handlerFor(t, testPage, sources...), "/tables/")
	for _, source := range sources {
		table, err := session.Open(t.Context(), "", source)
		if err != nil {
			t.Fatal(err)
		}
		if view := index.click(table.Name); table.Format == "" {
			view.says(http.StatusNotFound, "has no history")
		} else {
			view.says(ok, "1 commit,")
		}
	}
}

func TestViewsAnswerWhileCommitsLand(t *testing.T) {
	table := orders(t)
	handler := handlerFor(t, testPage, table.folder)
	var readers sync.WaitGroup
	for _, section := range []string{"history", "changes?from=1&key=id", "versions/2", "rows?is.id=A"} {
		readers.Go(func() {
			for range 5 {
				expect(t, get(handler, "/tables/orders/"+section), ok, "</html>")
			}
		})
	}
	for n := range 10 {
		table.rewrite("UPDATE", fmt.Sprint(n, "|A"))
	}
	readers.Wait()
	read(t, handler, "/tables/orders/changes?key=id").says(ok, "What commit 13 changed", "was 8 → now 9")
}
