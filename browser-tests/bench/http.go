package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const mostRoundTrips = 3

// A filteredRead asks for some columns of the rows in which one of them lies between two integers.
type filteredRead struct {
	name    string
	Columns []string `json:"columns"`
	Column  string   `json:"column"`
	Between [2]int64 `json:"between"`
}

func (r filteredRead) sql() string {
	return fmt.Sprintf("SELECT %s FROM t WHERE %s BETWEEN %d AND %d", strings.Join(r.Columns, ", "), r.Column, r.Between[0], r.Between[1])
}

// readOverHTTP counts round trips to the first rows, and sets the bytes of filtered reads against hyparquet's.
func (l lab) readOverHTTP() error {
	plain, multiplexed := serveSlowly(false), serveSlowly(true)
	defer plain.Close()
	defer multiplexed.Close()
	// The test server's certificate is its own.
	if err := l.browser.IgnoreCertErrors(true); err != nil {
		return err
	}
	peers := servePeers()
	defer peers.Close()
	hyparquet, err := l.openPeer(peers.URL, "hyparquet")
	if err != nil {
		return err
	}
	defer hyparquet.Close()
	l.windowHeight = fiftyRowsHigh
	return l.inNewTab("", func(page tab) error {
		printHead("First rows", "Round trips", "At most", "Requests", "MB", "Milliseconds")
		for _, data := range datasets {
			if err := errors.Join(page.countRoundTrips(data, "HTTP/2", multiplexed), page.countRoundTrips(data, "HTTP/1.1", plain)); err != nil {
				return err
			}
		}
		printHead("Filtered read", "Rows", "hyparquet, MB", "Lakeglass, MB", "Ours over hyparquet's", "At most")
		for _, data := range datasets {
			for _, read := range data.filteredReads {
				if err := compareBytes(page, hyparquet, plain, data, read); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *slowServer) offer(data dataset) (url string, err error) {
	path, err := dataFile(data.table)
	s.drain()
	return s.URL + "/" + filepath.Base(path), err
}

func (t tab) countRoundTrips(data dataset, protocol string, server *slowServer) error {
	label := data.label + ", " + protocol
	if !only.MatchString(label) {
		return nil
	}
	var trips, requests, megabytes, times []float64
	var want showing
	for round := range 1 + *rounds {
		url, err := server.offer(data)
		if err == nil && round == 0 {
			err = t.dropOnGrid(filepath.Join(dataFolder, filepath.Base(url)), &want)
		}
		var shown showing
		if err := errors.Join(err, t.call(&shown, "pasteUrl", url), compareRows(shown.Rows, want.Rows, nil)); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
		arrivals, bytes := server.drain()
		arrivals = slices.DeleteFunc(arrivals, time.UnixMicro(int64(shown.ShownAt*1000)).Add(-addedLatency).Before)
		if round > 0 {
			trips, requests = append(trips, float64(roundTrips(arrivals))), append(requests, float64(len(arrivals)))
			megabytes, times = append(megabytes, float64(bytes)/1e6), append(times, shown.Milliseconds)
		}
	}
	printRow(label, fmt.Sprint(median(trips)), verdict(mostRoundTrips, median(trips) <= mostRoundTrips),
		fmt.Sprint(median(requests)), figure(median(megabytes)), figure(median(times)))
	return nil
}

// compareBytes counts all that each side is sent, from the URL to the rows.
func compareBytes(page, hyparquet tab, server *slowServer, data dataset, read filteredRead) error {
	label := data.label + ", " + read.name
	if !only.MatchString(label) {
		return nil
	}
	url, err := server.offer(data)
	if err != nil {
		return err
	}
	var want rows
	if err := hyparquet.call(&want, "readFiltered", url, read); err != nil {
		return err
	}
	_, theirs := server.drain()
	var outcome run
	if err := errors.Join(page.call(nil, "openUrlAlone", url), page.call(&outcome, "timeAlone", read.sql()), page.call(nil, "closeAlone")); err != nil {
		return err
	}
	_, ours := server.drain()
	if err := compareRows(outcome.Rows, want, nil); err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	printRow(label, withCommas(len(want)), figure(float64(theirs)/1e6), figure(float64(ours)/1e6), figure(float64(ours)/float64(theirs)), verdict(1, ours <= theirs))
	return nil
}
