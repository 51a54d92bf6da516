package reader_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lakeglass/internal/sharetest"
	"lakeglass/share"
	"lakeglass/share/reader"
)

func open(t *testing.T, p *sharetest.Provider, options reader.Options) (*reader.Reader, error) {
	profile, err := share.LoadProfile(p.Profile)
	if err != nil {
		t.Fatal(err)
	}
	table := share.NewClient(profile, share.Options{Attempts: 1}).Table(share.Name{Share: "local", Schema: "default", Table: "orders"})
	r, err := reader.Open(t.Context(), table, options)
	if err == nil {
		t.Cleanup(r.Close)
	}
	return r, err
}

func TestRecordsKeepEveryDigit(t *testing.T) {
	table := sharetest.NewTable(t)
	table.Append(1, 9007199254740993, 9007199254740995)
	table.Replace(1, 1, 2)
	p := sharetest.Provide(t, table.Dir)
	for _, options := range []reader.Options{{Version: new(int64(0))}, {Time: sharetest.FirstCommit.Add(time.Minute)}} {
		options.Columns = []string{"id", "day"}
		r, err := open(t, p, options)
		if err != nil {
			t.Fatal(err)
		}
		if columns := r.Columns(); len(columns) != 2 || columns[0].Name != "id" || columns[0].Type != "bigint" {
			t.Errorf("the columns are %v", columns)
		}
		first, _ := r.Read()
		rest, _ := r.ReadN(5)
		text, _ := json.Marshal([]any{first, rest})
		if _, err := r.ReadN(5); !errors.Is(err, io.EOF) ||
			string(text) != `[{"day":1,"id":9007199254740993},[{"day":1,"id":9007199254740994},{"day":1,"id":9007199254740995}]]` {
			t.Errorf("got %s, and then %v", text, err)
		}
	}
	if _, err := open(t, p, reader.Options{Where: "nite = ''"}); err == nil || !strings.HasPrefix(err.Error(), `no column "nite"`) {
		t.Errorf("got %v", err)
	}
}

func TestTableLargerThanTheBudgetIsStreamedInParallel(t *testing.T) {
	table := sharetest.NewTable(t)
	for day := range int64(12) {
		table.Append(int(day), day*40_000+1, day*40_000+40_000)
	}
	p := sharetest.Provide(t, table.Dir)
	var current, overlapped atomic.Value
	current.Store("")
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if r.IsForData() {
			if other := current.Swap(r.URL.Path); other != "" && other != r.URL.Path {
				overlapped.Store(true)
			}
			defer current.Store("")
			time.Sleep(2 * time.Millisecond)
		}
		next.ServeHTTP(w, r.Request)
	})
	const budget = 24 << 20
	r, err := open(t, p, reader.Options{Memory: budget, Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	batches, err := r.Batches()
	if err != nil {
		t.Fatal(err)
	}
	defer batches.Release()
	var rows int64
	for batches.Next() {
		rows += batches.RecordBatch().NumRows()
	}
	if read := r.Stats().BytesDownloaded; rows != 480_000 || batches.Err() != nil || read < budget || overlapped.Load() == nil {
		t.Errorf("got %d rows from %d bytes, %v; files overlapped: %v", rows, read, batches.Err(), overlapped.Load())
	}
}

func TestFailureMidwayIsNotTheEnd(t *testing.T) {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 300_000)
	p := sharetest.Provide(t, table.Dir)
	r, err := open(t, p, reader.Options{Memory: 24 << 20, Workers: 1})
	if err == nil {
		_, err = r.Read()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.Misbehave(func(w http.ResponseWriter, _ sharetest.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	records, err := r.ReadN(300_000)
	if _, again := r.Read(); err == nil || !strings.Contains(err.Error(), "HTTP 502") || !errors.Is(again, err) || !errors.Is(err, share.ErrUnavailable) {
		t.Errorf("got %d records, %v, and then %v", len(records), err, again)
	}
}
