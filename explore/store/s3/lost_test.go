//go:build !js

package s3_test

import (
	"math"
	"net/http"
	"strings"
	"testing"

	"lakeglass/explore/store/internal/storetest"
	"lakeglass/explore/store/s3"
	"lakeglass/internal/remotetest"
)

const sumOfAll, wantSum = "SELECT sum(id) FROM orders", "4501500"

func isLaterPage(r *http.Request) bool { return r.URL.Query().Has("continuation-token") }

func isLargeRange(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, "part-00004.parquet") && r.Header.Get("Range") != "bytes=0-0"
}

func TestOneCutAnswerIsAskedForAgain(t *testing.T) {
	l := newLake(t)
	for name, fault := range map[string]remotetest.Fault{
		"a page before its first element": remotetest.Only(1, isLaterPage, remotetest.CutAfter(0, false)),
		"a page in its middle":            remotetest.Only(1, isLaterPage, remotetest.CutAfter(150, false)),
		"a page of a stated length":       remotetest.Only(1, isLaterPage, remotetest.CutAfter(150, true)),
		"a range":                         remotetest.Only(1, isLargeRange, remotetest.CutAfter(100, false)),
	} {
		t.Run(name, func(t *testing.T) {
			l.Misbehave(fault)
			storetest.Expect(t, l.open(s3.Options{}, "s3://lake/orders"), sumOfAll, wantSum)
		})
	}
}

func TestAListingThatStaysCutOpensNoOlderVersion(t *testing.T) {
	l := newLake(t)
	l.Misbehave(remotetest.Only(math.MaxInt64, isLaterPage, remotetest.CutAfter(0, false)))
	session, err := l.try(s3.Options{}, "s3://lake/orders")
	if err == nil || !strings.Contains(err.Error(), "orders/_delta_log: the answer of 127.0.0.1") || !strings.Contains(err.Error(), "was cut short") {
		t.Fatalf("got %v", err)
	}
	l.Misbehave(nil)
	if _, err := session.Open(t.Context(), "", "s3://lake/orders"); err != nil {
		t.Fatal(err)
	}
	storetest.Expect(t, session, sumOfAll, wantSum)
}
