package explore_test

import (
	"fmt"
	"slices"
	"testing"

	"lakeglass/explore"
)

const readingOrder = " ORDER BY _metadata.update_version, _metadata.update_id, _change_type DESC"

func TestTheModelCase(t *testing.T) {
	for _, way := range []string{"row ids", "feed", "key"} {
		l := newLedger(t)
		l.tracked, l.feed = way == "row ids", way == "feed"
		l.insert(record{Key: 1, Status: "pending"}, record{Key: 2, Status: "paid"})
		l.setStatus(1, "paid")
		l.insert(record{Key: 3, Status: "pending"})
		l.setStatus(1, "refunded")
		query := "SELECT key, status, _change_type, _commit_version, _metadata.changed_columns FROM t CHANGES FROM VERSION 1 WITH (computeUpdates = true"
		if way == "key" {
			query += ", key = 'key'"
		}
		for _, s := range setups {
			session := l.open(s)
			session.expect(query+")"+readingOrder,
				`1 pending update_preimage 1 ["status"]`, `1 paid update_postimage 1 ["status"]`, "3 pending insert 2 NULL",
				`1 paid update_preimage 3 ["status"]`, `1 refunded update_postimage 3 ["status"]`)
			session.expect(query+", deduplicationMode = 'netChanges')"+readingOrder,
				"3 pending insert 2 NULL", `1 pending update_preimage 1 ["status"]`, `1 refunded update_postimage 3 ["status"]`)
		}
	}
}

func TestTheRawFeed(t *testing.T) {
	l := newLedger(t)
	l.insert(record{Key: 1, Status: "a"}, record{Key: 2, Status: "a"}, record{Key: 3, Status: "a"})
	for key := range int64(2) {
		l.merge(nil, false, func(r *record) string { return map[int64]string{key + 1: "delete"}[r.Key] })
	}
	l.restore(1)
	l.compact()
	l.setStatus(3, "b")
	l.feed = true
	l.setStatus(3, "c")
	l.open(setups[3]).expect("SELECT _commit_version, _change_type, key, status, _commit_timestamp FROM t CHANGES FROM VERSION 1 WITH (deduplicationMode = 'none')",
		"1 delete 1 a 1970-01-01T00:00:01Z", "2 delete 2 a 1970-01-01T00:00:02Z", "3 insert 2 a 1970-01-01T00:00:03Z",
		"5 delete 3 a 1970-01-01T00:00:05Z", "5 delete 2 a 1970-01-01T00:00:05Z", "5 insert 3 b 1970-01-01T00:00:05Z", "5 insert 2 a 1970-01-01T00:00:05Z",
		"6 update_preimage 3 b 1970-01-01T00:00:06Z", "6 update_postimage 3 c 1970-01-01T00:00:06Z")
}

func TestAKeyThatIsNotUnique(t *testing.T) {
	l := newLedger(t)
	l.insert(record{Key: 7, Status: "it's"}, record{Key: 8, Status: "it's"}, record{Key: 9, Status: "other"})
	l.setStatus(9, "third")
	l.setStatus(7, "gone")
	l.insert(record{Key: 9, Status: "again"})
	for _, s := range setups {
		session := l.open(s)
		for query, parts := range map[string][]string{
			"0 TO VERSION 0 WITH (key = 'amount')":                   {"the key (amount) is not unique", "version 0", "amount NULL"},
			"2 WITH (key = 'amount, status')":                        {"(amount, status)", "version 2", "amount NULL and status = 'it's'"},
			"1 WITH (key = 'key', deduplicationMode = 'netChanges')": {"version 3", "key = 9"},
		} {
			_, _, err := session.try("SELECT * FROM t CHANGES FROM VERSION " + query)
			labExpectError(t, err, parts...)
		}
		// Rows that share a key and were only carried over do no harm.
		session.expect("SELECT key, status FROM t CHANGES FROM VERSION 1 TO VERSION 1 WITH (key = 'status')", "9 other", "9 third")
	}
}

func TestChangesReadOnlyWhatChanged(t *testing.T) {
	l := newLedger(t)
	l.insert(record{Key: 1, Status: "a"})
	l.insert(record{Key: 2, Status: "a"})
	l.insert(record{Key: 3, Status: "a"})
	l.setStatus(2, "b")
	l.compact()
	l.restore(2)
	l.setStatus(3, "b")
	reads := func(query string, rows []any, files ...string) {
		t.Helper()
		session := l.open(setups[1])
		l.store.TakeRead()
		session.expect(query, rows...)
		if got := l.store.TakeRead(); !slices.Equal(got, files) {
			t.Errorf("%s read %v, want %v", query, got, files)
		}
	}
	reads("SELECT key, status FROM t CHANGES FROM VERSION 3 TO VERSION 3", []any{"2 a", "2 b"}, "t/1.parquet", "t/3.parquet")
	reads("SELECT key FROM t CHANGES FROM VERSION 4 TO VERSION 4", nil)
	reads("SELECT _change_type, count(*) FROM t CHANGES FROM VERSION 0 TO VERSION 2 GROUP BY 1", []any{"insert 3"})
	// The files 0 and 1 are in both versions, though commits between took them away.
	reads("SELECT key, status FROM t CHANGES FROM VERSION 3 WITH (deduplicationMode = 'netChanges')", []any{"3 a", "3 b"},
		"t/2.parquet", "t/3.parquet", "t/4.parquet", "t/5.parquet")
}

func TestAMissingFileNamesTheVersionsThatRemain(t *testing.T) {
	l := newLedger(t)
	l.insert(record{Key: 1})
	l.setStatus(1, "b")
	delete(l.store.Files, "t/1.parquet")
	for _, s := range setups {
		for _, query := range []string{"SELECT * FROM t", "SELECT count(*) FROM t CHANGES FROM VERSION 1"} {
			_, _, err := l.open(s).try(query)
			labExpectError(t, err, "t/1.parquet", "no such file", "version 0 can be read")
		}
	}
}

// The fingerprints of this rewrite alone are several times the budget.
func TestALargeRewriteFitsASmallBudget(t *testing.T) {
	l := newLedger(t)
	rows := make([]record, 300_000)
	for i := range rows {
		rows[i] = record{Key: int64(i), Status: fmt.Sprint(i % 7)}
	}
	l.insert(rows...)
	rows = slices.Clone(l.latest()[0].rows)
	rows[123_456].Status = "changed"
	l.commit([]ledgerFile{l.write(rows)}, nil, false)
	session := l.open(setup{options: explore.Options{Workers: 2, Memory: 12 << 20}})
	session.expect("SELECT key, status, _change_type FROM t CHANGES FROM VERSION 1", "123456 4 delete", "123456 changed insert")
	session.expect("SELECT status, _change_type FROM t CHANGES FROM VERSION 1 WITH (key = 'key', computeUpdates = true)",
		"4 update_preimage", "changed update_postimage")
	session.expect("SELECT count(*), count_if(status = 'changed') FROM t CHANGES FROM VERSION 0 WITH (deduplicationMode = 'netChanges')", "300000 1")
	if held := session.Reserved(); held != 0 {
		t.Errorf("closed results still hold %d bytes", held)
	}
}
