//go:build !js

package http_test

import (
	"bytes"
	"fmt"
	nethttp "net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	writer "github.com/parquet-go/parquet-go"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/http"
	"lakeglass/explore/store/internal/storetest"
	"lakeglass/explore/table/folder"
	"lakeglass/internal/remotetest"
)

const rows = 20_000

// wideFile has one row group, in which 800 KB of pad lie between a, b, c and z.
func wideFile(t *testing.T, first int64) []byte {
	type row struct {
		A   int64    `parquet:"a,plain"`
		B   int64    `parquet:"b,plain"`
		C   int64    `parquet:"c,plain"`
		Pad [40]byte `parquet:"pad,plain"`
		Z   int64    `parquet:"z,plain"`
	}
	all := make([]row, rows)
	for i := range all {
		n := first + int64(i)
		all[i] = row{A: n, B: 2 * n, C: 3 * n, Z: 4 * n}
	}
	var file bytes.Buffer
	if err := writer.Write(&file, all); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func opened(t *testing.T) (*remotetest.Web, *explore.Session) {
	server := remotetest.NewWeb(t, wideFile(t, 1))
	session := explore.NewSession(explore.Options{Workers: 1}, http.New(http.Options{}), parquet.New(), folder.New())
	t.Cleanup(session.Close)
	if _, err := session.Open(t.Context(), "", server.Signed); err != nil {
		t.Fatal(err)
	}
	return server, session
}

func TestNearbyRangesMergeAndDistantOnesAreFetchedTogether(t *testing.T) {
	server, session := opened(t)
	// The first statement is charged with the footer.
	storetest.Expect(t, session, "SELECT count(*) FROM orders", fmt.Sprint(rows))
	var (
		large    atomic.Int64
		together = make(chan struct{})
		meet     = sync.OnceFunc(func() { close(together) })
	)
	// The first column's bytes are held back until another's are asked for.
	server.Misbehave(func(w nethttp.ResponseWriter, r *nethttp.Request, next nethttp.Handler) {
		var first, last int
		if _, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); last-first > 50_000 {
			if large.Add(1) > 1 {
				meet()
			}
			select {
			case <-together:
			case <-time.After(30 * time.Second):
				t.Error("the ranges are fetched one after the other")
			}
		}
		next.ServeHTTP(w, r)
	})
	const sum = rows * (rows + 1) / 2
	stats := storetest.Expect(t, session, "SELECT sum(a) + sum(c) + sum(z) FROM orders", fmt.Sprint(8*sum))
	// The column b is the price of joining a and c.
	if large.Load() != 2 || stats.BytesDownloaded < 4*8*rows || stats.BytesDownloaded > 5*8*rows {
		t.Errorf("%d large requests downloaded %d bytes", large.Load(), stats.BytesDownloaded)
	}
}

func TestTheSignatureIsInNoNameOrMessage(t *testing.T) {
	server, session := opened(t)
	shown := server.URL + "/data/orders.parquet"
	storetest.Expect(t, session, "SELECT DISTINCT _metadata.file_path FROM orders", shown)
	storetest.Expect(t, session, "SELECT sum(a % 2) FROM orders", fmt.Sprint(rows/2))

	// The column is cached by now.
	server.Replace(wideFile(t, 2), 0)
	storetest.ExpectError(t, session, "SELECT sum(a % 2) FROM orders", shown+": the file changed on its server")

	for _, url := range []string{server.Signed + "0", "gs://bucket/data" + remotetest.Query} {
		if _, err := session.Open(t.Context(), "", url); err == nil || strings.Contains(err.Error(), "s3cr3t") || !strings.Contains(err.Error(), "/data") {
			t.Errorf("got %v", err)
		}
	}
}

func TestOpeningStandsInForOnlyOneCheck(t *testing.T) {
	server, session := opened(t)
	storetest.Expect(t, session, "SELECT count(*) FROM orders", fmt.Sprint(rows))
	server.Replace(wideFile(t, 2), time.Second)
	storetest.ExpectError(t, session, "SELECT min(a) FROM orders", "changed")
}

func TestRangesThatStayCutFailTheQueryAndNotTheSession(t *testing.T) {
	server, session := opened(t)
	server.Misbehave(remotetest.CutAfter(1000, true))
	storetest.ExpectError(t, session, "SELECT sum(a) FROM orders", "was cut short; gave up after 4 attempts")
	server.Misbehave(nil)
	storetest.Expect(t, session, "SELECT sum(a) FROM orders", fmt.Sprint(rows*(rows+1)/2))
}
