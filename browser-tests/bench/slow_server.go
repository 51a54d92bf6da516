package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

const addedLatency = 50 * time.Millisecond

// A slowServer offers the data folder to any page, holds each request back, and notes what it sends.
type slowServer struct {
	*httptest.Server
	mutex    sync.Mutex
	arrivals []time.Time
	bytes    int64
}

// serveSlowly speaks HTTP/1.1, over which a browser makes six requests at a time, or else HTTP/2, which needs TLS.
func serveSlowly(http2 bool) *slowServer {
	s := &slowServer{}
	files := http.FileServer(http.Dir(dataFolder))
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.arrivals = append(s.arrivals, time.Now())
		s.mutex.Unlock()
		if *profile != "" {
			fmt.Println(time.Now().Format("05.000"), r.Method, r.URL.Path, r.Header.Get("Range"))
		}
		time.Sleep(addedLatency)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", "Content-Range, ETag")
		files.ServeHTTP(countingWriter{w, s}, r)
	}))
	// The browser breaks off its first handshake, over the certificate.
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	if s.EnableHTTP2 = http2; http2 {
		s.StartTLS()
	} else {
		s.Start()
	}
	return s
}

type countingWriter struct {
	http.ResponseWriter
	server *slowServer
}

func (w countingWriter) Write(body []byte) (int, error) {
	w.server.mutex.Lock()
	w.server.bytes += int64(len(body))
	w.server.mutex.Unlock()
	return w.ResponseWriter.Write(body)
}

// drain gives the requests' times of arrival and the bytes of their answers, since it was last called.
func (s *slowServer) drain() (arrivals []time.Time, bytes int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	arrivals, bytes = s.arrivals, s.bytes
	s.arrivals, s.bytes = nil, 0
	return arrivals, bytes
}

// roundTrips is the length of the longest chain of requests in which each came after the one before was answered.
func roundTrips(arrivals []time.Time) (trips int) {
	var answered time.Time
	for _, arrival := range slices.SortedFunc(slices.Values(arrivals), time.Time.Compare) {
		if !arrival.Before(answered) {
			trips++
			answered = arrival.Add(addedLatency)
		}
	}
	return trips
}
