package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
)

const (
	sharedFolder = dataFolder + "/shared"
	sharedPrefix = "local.default."
	// The larger table has each file of the smaller this many times.
	smallerShared, largerShared, largerCopies = "lineitem", "repeated", 4
)

// A sharing is our provider behind a proxy, which counts what any client downloads in the same way.
type sharing struct {
	lab
	// source is the tables' rows as one Parquet file, and profile leads to the proxy.
	scratch, source, profile string
	// dataBytes are those of files, and otherBytes those of the protocol's answers.
	dataBytes, otherBytes atomic.Int64
}

func (l lab) measureSharing() (err error) {
	s := &sharing{lab: l}
	if s.source, err = dataFile("lineitem_snappy"); err != nil {
		return err
	}
	if _, err := runScript("sharing_data.py", s.source, sharedFolder, fmt.Sprint(largerCopies)); err != nil {
		return err
	}
	if s.scratch, err = os.MkdirTemp(dataFolder, "sharing-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	s.profile = filepath.Join(s.scratch, "bench.share")
	provider, err := s.serve("--write-profile", s.profile,
		"--provide", smallerShared+"="+filepath.Join(sharedFolder, smallerShared),
		"--provide", largerShared+"="+filepath.Join(sharedFolder, largerShared))
	if err != nil {
		return err
	}
	defer provider.Stop()
	proxy, err := s.interpose(originOf(provider))
	if err != nil {
		return err
	}
	defer proxy.Close()
	err = errors.Join(s.compareDownloads(), s.checkRepeats())
	if runtime.GOOS != "linux" {
		fmt.Println("\nThe relay and the reader are not measured: their peak memory is read from Linux's /proc.")
		return err
	}
	return errors.Join(err, s.loadRelay(), s.streamLarger())
}

func (s *sharing) address(table string) string { return s.profile + "#" + sharedPrefix + table }

// interpose starts the proxy and points the profile at it. The provider signs URLs for the host that it is asked as, so files come this way too.
func (s *sharing) interpose(origin string) (*httptest.Server, error) {
	target, err := url.Parse(origin)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(s.profile)
	if err != nil {
		return nil, err
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host },
		Transport: &http.Transport{MaxIdleConnsPerHost: readers, DisableCompression: true},
		ModifyResponse: func(r *http.Response) error {
			total := &s.otherBytes
			if strings.Contains(r.Request.URL.Path, "/files/") {
				total = &s.dataBytes
			}
			r.Body = countedBody{r.Body, total}
			return nil
		},
	})
	var profile map[string]any
	if err = json.Unmarshal(text, &profile); err == nil {
		profile["endpoint"] = proxy.URL + "/delta-sharing"
		text, _ = json.Marshal(profile)
		err = os.WriteFile(s.profile, text, 0o600)
	}
	if err != nil {
		proxy.Close()
		return nil, err
	}
	return proxy, nil
}

type countedBody struct {
	io.ReadCloser
	total *atomic.Int64
}

func (b countedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.total.Add(int64(n))
	return n, err
}

// A download is one run of a client, and what passed the proxy meanwhile.
type download struct {
	run
	data, other int64
}

func (d download) total() int64 { return d.data + d.other }

func (s *sharing) metered(client func() (run, error)) (download, error) {
	data, other := s.dataBytes.Load(), s.otherBytes.Load()
	outcome, err := client()
	return download{outcome, s.dataBytes.Load() - data, s.otherBytes.Load() - other}, err
}

// filesBySize finds the file behind a shared id, which hides its path. Only the copies of one file have the same size.
func filesBySize(table string) (paths map[int64]string, total int64, err error) {
	found, err := filepath.Glob(filepath.Join(sharedFolder, table, "year=*", "*.parquet"))
	paths = map[int64]string{}
	for _, path := range found {
		info, err := os.Stat(path)
		if err != nil {
			return nil, 0, err
		}
		paths[info.Size()], total = path, total+info.Size()
	}
	return paths, total, err
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }
