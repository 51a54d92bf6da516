package server

import (
	"net/http"
	"path/filepath"
	"testing"

	"lakeglass/internal/remotetest"
)

func TestViewsOfRemoteSources(t *testing.T) {
	remotetest.NewBucket(t, filepath.Dir(twoVersions(t).Dir))
	handler := handlerFor(t, testPage, "s3://lake/orders", remotetest.NewWeb(t, []byte("PAR1")).Signed)
	expect(t, get(handler, "/tables/orders/history"), http.StatusOK, "/tables/orders/versions/1")
	expect(t, get(handler, "/tables/orders/changes?from=1&to=1"), http.StatusOK, "nsert")
	expect(t, get(handler, "/tables/orders_2/history"), http.StatusNotFound, "no history")
}
