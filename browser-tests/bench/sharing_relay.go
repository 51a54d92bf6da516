package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	readers = 50
	// A browser has six connections to a host, and the page asks for at most 4 MiB on each.
	connections, longestRange = 6, 4 << 20
	rangesEach                = 2 * connections

	relayLimit = 256 << 20
	// relayGrowth allows for the garbage collector's timing, where the work grows fourfold.
	relayGrowth = 1.5
)

func (s *sharing) loadRelay() error {
	fmt.Printf("\n%d readers at once through a second server, %d ranges at a time each. Every byte is compared with the file's.\n", readers, connections)
	fmt.Printf("%-6s %9s %7s %11s %14s %8s %12s\n", "cache", "table, MB", "ranges", "relayed, MB", "downloaded, MB", "seconds", "peak RSS, MiB")
	for _, cache := range []string{"off", "keep"} {
		smaller, err := s.relay(cache, smallerShared, rangesEach)
		if err != nil {
			return fmt.Errorf("cache %s: %w", cache, err)
		}
		larger, err := s.relay(cache, largerShared, rangesEach*largerCopies)
		if err != nil {
			return fmt.Errorf("cache %s: %w", cache, err)
		}
		if max(smaller, larger) > relayLimit || float64(larger) > relayGrowth*float64(smaller) {
			return fmt.Errorf("cache %s: the server took %d MiB and then %d; want at most %d, and growth by at most %g times",
				cache, smaller>>20, larger>>20, relayLimit>>20, relayGrowth)
		}
	}
	return nil
}

// relay returns the peak memory of a new server.
func (s *sharing) relay(cache, table string, ranges int) (int64, error) {
	originals, size, err := filesBySize(table)
	if err != nil {
		return 0, err
	}
	server, err := s.serve("--profile", s.profile, "--cache", cache)
	if err != nil {
		return 0, err
	}
	defer server.Stop()
	ctx, cancel := context.WithTimeout(s.ctx, *patience)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	var relayed atomic.Int64
	before, start := s.dataBytes.Load(), time.Now()
	for seed := range uint64(readers) {
		jar, _ := cookiejar.New(nil) // it never fails
		client := &http.Client{Jar: jar, Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
		r := pageReader{ctx, client, originOf(server), originals, &relayed}
		group.Go(func() error { return r.read(table, ranges, seed) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	elapsed := time.Since(start)
	peak, err := peakMemory(server.Pid())
	fmt.Printf("%-6s %9.0f %7d %11.0f %14.0f %8.1f %13d\n", cache, megabytes(size), readers*ranges,
		megabytes(relayed.Load()), megabytes(s.dataBytes.Load()-before), elapsed.Seconds(), peak>>20)
	return peak, err
}

// A pageReader makes the requests that one browser's page would, and retries none.
type pageReader struct {
	ctx       context.Context
	client    *http.Client
	origin    string
	originals map[int64]string
	relayed   *atomic.Int64
}

type sharedFile struct {
	Path string
	Size int64
}

func (r pageReader) read(table string, ranges int, seed uint64) error {
	defer r.client.CloseIdleConnections()
	handle, err := r.find(table)
	if err != nil {
		return err
	}
	files, err := r.list(handle)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(connections)
	random := rand.New(rand.NewPCG(seed, 0))
	for range ranges {
		file := files[random.IntN(len(files))]
		first := random.Int64N(file.Size)
		length := min(1+random.Int64N(longestRange), file.Size-first)
		group.Go(func() error { return r.compareRange(handle, file, first, length) })
	}
	return group.Wait()
}

// find returns the address of a table in the server's only profile.
func (r pageReader) find(table string) (string, error) {
	type entry struct{ ID, Name, URL string }
	var shares struct{ Profiles, Tables []entry }
	decode := func(body io.Reader) error { return json.NewDecoder(body).Decode(&shares) }
	if err := r.get("/_app/shares", "", decode); err != nil {
		return "", err
	} else if len(shares.Profiles) != 1 {
		return "", fmt.Errorf("the server lists %d profiles", len(shares.Profiles))
	}
	if err := r.get("/_app/shares/"+shares.Profiles[0].ID+"/tables", "", decode); err != nil {
		return "", err
	}
	at := slices.IndexFunc(shares.Tables, func(e entry) bool { return e.Name == sharedPrefix+table })
	if at < 0 {
		return "", fmt.Errorf("the server does not list %s", table)
	}
	return shares.Tables[at].URL, nil
}

func (r pageReader) list(handle string) (files []sharedFile, err error) {
	var version int64
	decode := func(body io.Reader) error {
		for lines := json.NewDecoder(body); lines.More(); {
			var action struct {
				CommitInfo *struct{ Version int64 }
				Add        *sharedFile
			}
			if err := lines.Decode(&action); err != nil {
				return err
			} else if action.CommitInfo != nil {
				version = action.CommitInfo.Version
			} else if action.Add != nil {
				files = append(files, *action.Add)
			}
		}
		return nil
	}
	if err = r.get(handle+"?ask=outline", "", decode); err == nil {
		err = r.get(handle+"?ask="+url.QueryEscape(fmt.Sprint("latest ", version)), "", decode)
	}
	if err == nil && len(files) == 0 {
		return nil, errors.New("the server lists no files")
	}
	return files, err
}

func (r pageReader) compareRange(handle string, file sharedFile, first, length int64) error {
	original, err := os.Open(r.originals[file.Size])
	if err != nil {
		return err
	}
	defer original.Close()
	span := fmt.Sprintf("bytes=%d-%d", first, first+length-1)
	return r.get(handle+file.Path, span, func(body io.Reader) error {
		compared, err := io.Copy(&comparer{want: io.NewSectionReader(original, first, length)}, body)
		if r.relayed.Add(compared); err != nil || compared != length {
			return errors.Join(fmt.Errorf("%s of %s: only the first %d are right", span, original.Name(), compared), err)
		}
		return nil
	})
}

// A comparer takes only the bytes that it expects.
type comparer struct {
	want   io.Reader
	buffer []byte
}

func (c *comparer) Write(got []byte) (int, error) {
	c.buffer = slices.Grow(c.buffer[:0], len(got))[:len(got)]
	if _, err := io.ReadFull(c.want, c.buffer); err != nil || !bytes.Equal(got, c.buffer) {
		return 0, errors.New("the bytes differ from the file's")
	}
	return len(got), nil
}

func (r pageReader) get(path, span string, use func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, r.origin+path, nil)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if span != "" {
		request.Header.Set("Range", span)
		status = http.StatusPartialContent
	}
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != status {
		cause, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return fmt.Errorf("%s: %s: %s", path, response.Status, cause)
	}
	return use(response.Body)
}
