// Package remotetest gives tests a web server and a bucket on loopback.
package remotetest

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Secret is the signature that a Web asks for. It has escapes that must reach the server as they are.
const Secret = "s3cr3t%2Fsig%2B"

// Query is what follows the path of a signed URL.
const Query = "?X-Amz-Expires=60&X-Amz-Signature=" + Secret

// Fault stands between a request and the server's own answer.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// recorder notes requests, and passes them through a Fault.
type recorder struct {
	*httptest.Server
	mutex sync.Mutex
	fault Fault
	seen  []*http.Request
}

func (s *recorder) start(t testing.TB, next http.HandlerFunc) {
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.seen = append(s.seen, r.Clone(r.Context()))
		fault := s.fault
		s.mutex.Unlock()
		if fault == nil {
			next(w, r)
		} else {
			fault(w, r, next)
		}
	}))
	t.Cleanup(s.Close)
}

// Misbehave holds from the next request on. Nil ends it.
func (s *recorder) Misbehave(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = fault
}

// Seen returns the requests so far.
func (s *recorder) Seen() []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.seen)
}

// Web serves one file at every path. Like an object store, it refuses all but a signed GET, and then quotes the request.
type Web struct {
	recorder
	// Signed is the URL of orders.parquet.
	Signed   string
	content  []byte
	modified time.Time
}

func NewWeb(t testing.TB, content []byte) *Web {
	s := &Web{content: content, modified: time.Unix(1_700_000_000, 0)}
	s.start(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || "?"+r.URL.RawQuery != Query {
			http.Error(w, "<Error><Code>SignatureDoesNotMatch</Code><Request>"+r.URL.String()+"</Request></Error>", http.StatusForbidden)
			return
		}
		s.mutex.Lock()
		content, modified := s.content, s.modified
		s.mutex.Unlock()
		w.Header().Set("ETag", etagOf(content))
		http.ServeContent(w, r, "", modified, bytes.NewReader(content))
	})
	s.Signed = s.URL + "/data/orders.parquet" + Query
	return s
}

// Replace changes the file and its ETag, and moves its time on by so much.
func (s *Web) Replace(content []byte, later time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.content, s.modified = content, s.modified.Add(later)
}

func etagOf(content []byte) string { return fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(content)) }

// IgnoreRange always sends the whole file.
func IgnoreRange(w http.ResponseWriter, r *http.Request, next http.Handler) {
	r.Header.Del("Range")
	next.ServeHTTP(w, r)
}

// CapRanges sends at most so many bytes of any range.
func CapRanges(most int) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		var first, last int
		if n, _ := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); n == 1 || n == 2 && last-first >= most {
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, first+most-1))
		}
		next.ServeHTTP(w, r)
	}
}

// CutAfter drops the connection after so many bytes of a body that has more.
// Unless framed is set, the answer states no length, so that its end looks like any other.
func CutAfter(size int, framed bool) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		connection, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(err)
		}
		defer connection.Close()
		header, body := answer.Header(), answer.Body.Bytes()
		header.Set("Connection", "close")
		if header.Del("Content-Length"); framed {
			header.Set("Content-Length", strconv.Itoa(len(body)))
		}
		var head bytes.Buffer
		_ = header.Write(&head) // a Buffer takes everything
		_, _ = fmt.Fprintf(connection, "HTTP/1.1 %d Answer\r\n%s\r\n%s", answer.Code, &head, body[:min(size, len(body))])
	}
}

// Only puts a fault in the way of the first so many requests that match.
func Only(times int64, matches func(*http.Request) bool, fault Fault) Fault {
	var met atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if matches(r) && met.Add(1) <= times {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}
