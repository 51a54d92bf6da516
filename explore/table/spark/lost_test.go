//go:build !js

package spark

import (
	"io"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/tabletest"
	"lakeglass/internal/sparktest"
)

// relay returns a URL that leads to a server. It drops each connection once that has brought as many bytes as allowed.
func relay(t *testing.T, server *sparktest.Server, allowed *atomic.Int64) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	pass := func(client net.Conn) {
		defer client.Close()
		upstream, err := net.Dial("tcp", server.Address)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() {
			defer upstream.Close()
			_, _ = io.Copy(upstream, client)
		}()
		_, _ = io.CopyN(client, upstream, allowed.Load())
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go pass(client)
		}
	}()
	return strings.Replace(server.URL, server.Address, listener.Addr().String(), 1)
}

func TestACutStreamFailsTheQueryAndNotTheSession(t *testing.T) {
	const rows, statement = 40_000, "SELECT explode(sequence(1L, 40000L)) AS id"
	server := sparktest.Start(t, nil)
	// The answer has 320 kB, in several batches.
	for _, size := range []int64{30_000, 200_000} {
		var allowed atomic.Int64
		allowed.Store(size)
		session := explore.NewSession(explore.Options{Workers: 1}, connect(t, relay(t, server, &allowed), Options{Default: true}))
		defer session.Close()
		_, err := tabletest.Collect(t.Context(), session, statement)
		wantError(t, err, "the Spark cluster cannot be reached")
		allowed.Store(math.MaxInt64)
		if got, err := tabletest.Collect(t.Context(), session, statement); err != nil || len(got.Rows) != rows {
			t.Errorf("after a cut at %d bytes: got %d rows and %v", size, len(got.Rows), err)
		}
	}
}
