package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func corpusTables(t *testing.T) []string {
	logs, _ := filepath.Glob("../../shared/corpus/delta/*/_delta_log")
	if len(logs) == 0 && os.Getenv("CI") != "" {
		t.Fatal("CI needs the shared folder beside the project")
	} else if len(logs) == 0 {
		t.Skip("the shared folder with the public test files is not beside the project")
	}
	var folders []string
	for _, log := range logs {
		folder, err := filepath.Abs(filepath.Dir(log))
		if err != nil {
			t.Fatal(err)
		}
		folders = append(folders, folder)
	}
	return folders
}

// contradictory has the tables whose log is at odds with itself or with its files.
var contradictory = map[string]string{
	"rs-cdc_ict_table":                      "commit 1 has an in-commit timestamp three years before that of commit 0",
	"kernel-parsed-stats":                   "the log counts no NULLs in a column that the files lack",
	"kernel-parquet_row_group_skipping":     "the checkpoint has a column that no commit has",
	"spark-table-with-dv-large":             "a deletion vector's file has another name than the log gives",
	"spark-partitioned-table-with-dv-large": "a deletion vector's file has another name than the log gives",
}

// Whatever its types, a row that a view shows must be found again by its link, along with the commit that wrote it.
func TestCorpusRowsLeadToTheirHistory(t *testing.T) {
	t.Parallel()
	for _, folder := range corpusTables(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			if reason := contradictory[filepath.Base(folder)]; reason != "" {
				t.Skip(reason)
			}
			history := read(t, handlerFor(t, nil, folder), "/tables/").click(filepath.Base(folder)).lacks(filepath.Dir(folder))
			_, err := os.Stat(filepath.Join(folder, "_expected"))
			if history.status == refused && err != nil {
				history.says(refused, "cannot be read")
				return
			}
			for _, view := range []reading{history.says(ok).click("Changes"), history.click("Details")} {
				// Some tables are a log alone.
				if view.lacks(filepath.Dir(folder)); view.status != ok {
					view.says(refused, "file")
				} else if view.href("History of row 1") != "" {
					if row := view.click("History of row 1").says(ok); !strings.Contains(row.text, "Only the commits after") {
						row.says(ok, "Inserted Commit")
					}
				}
			}
		})
	}
}

func TestViewTotalsEqualTheCorpusFeeds(t *testing.T) {
	checked := 0
	for _, folder := range corpusTables(t) {
		var cases []struct {
			Kind                         string
			Start, End                   json.Number
			StartTimestamp, EndTimestamp string
			Columns                      []string
			Rows                         [][]any
		}
		stated, err := os.ReadFile(filepath.Join(folder, "_expected", "cases.json"))
		if err != nil || contradictory[filepath.Base(folder)] != "" {
			continue
		}
		if err := json.Unmarshal(stated, &cases); err != nil {
			t.Fatal(err)
		}
		handler := handlerFor(t, nil, folder)
		for _, c := range cases {
			kind := slices.Index(c.Columns, "_change_type")
			if c.Kind != "changes" || kind < 0 || len(c.Rows) == 0 {
				continue
			}
			counts := map[any]int{}
			for _, row := range c.Rows {
				counts[row[kind]]++
			}
			bounds := url.Values{"from": {string(c.Start) + c.StartTimestamp}, "to": {string(c.End) + c.EndTimestamp}, "mode": {"none"}}
			read(t, handler, "/tables/"+filepath.Base(folder)+"/changes?"+bounds.Encode()).says(http.StatusOK,
				fmt.Sprintf("%d + inserted %d Δ updated %d − deleted", counts["insert"], counts["update_postimage"], counts["delete"]))
			checked++
		}
	}
	if checked == 0 {
		t.Error("the corpus states no feed")
	}
}
