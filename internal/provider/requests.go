package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/deltalog"
	"lakeglass/internal/livetable"
	"lakeglass/internal/sharewire"
)

const largestQuery = 1 << 20

// A request is about one table.
type request struct {
	*http.Request
	w            http.ResponseWriter
	provider     *Provider
	origin       string
	table        *livetable.Table
	log          deltalog.Log
	capabilities sharewire.Capabilities
}

func (r *request) number(name string) (*int64, error) {
	if r.FormValue(name) == "" {
		return nil, nil
	}
	n, err := strconv.ParseUint(r.FormValue(name), 10, 62)
	if err != nil {
		return nil, invalid("%s must be a whole number", name)
	}
	return new(int64(n)), nil
}

func (r *request) flag(name string) bool { return strings.EqualFold(r.FormValue(name), "true") }

type search func(context.Context, time.Time) (int64, error)

// resolve gives the latest version if neither a version nor a time is named.
func (r *request) resolve(version *int64, timestamp string, byTime search) (int64, error) {
	switch {
	case version != nil && timestamp != "":
		return 0, invalid("give a version or a timestamp, not both")
	case version != nil:
		return *version, nil
	case timestamp == "":
		return r.log.Latest(), nil
	}
	when, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return 0, invalid("%q is not a timestamp such as 2026-01-31T09:00:00Z", timestamp)
	}
	return byTime(r.Context(), when)
}

func (r *request) resolveParameters(versionName, timeName string, byTime search) (int64, error) {
	version, err := r.number(versionName)
	if err != nil {
		return 0, err
	}
	return r.resolve(version, r.FormValue(timeName), byTime)
}

func (r *request) version() error {
	version, err := r.resolve(nil, r.FormValue("startingTimestamp"), r.log.Since)
	if err == nil {
		r.w.Header().Set(sharewire.VersionHeader, strconv.FormatInt(version, 10))
	}
	return err
}

func (r *request) metadata() error {
	version, err := r.resolveParameters("version", "timestamp", r.log.Until)
	if err != nil {
		return err
	}
	state, err := r.log.State(r.Context(), version, false)
	if err != nil {
		return err
	}
	return r.respond(&reply{place: place{first: version}, head: state, dated: r.FormValue("version")+r.FormValue("timestamp") != ""})
}

// A place is where a page starts. It pins the versions, so that a commit between two pages changes nothing.
// As a token it grants no more than the request itself could name, so it is not signed.
type place struct{ first, last, offset int64 }

func (p place) token() string { return fmt.Sprintf("%d_%d_%d", p.first, p.last, p.offset) }

func parsePlace(token string) (p place, err error) {
	if _, err := fmt.Sscanf(strings.ReplaceAll(token, "_", " "), "%d %d %d", &p.first, &p.last, &p.offset); err != nil || p.offset < 0 {
		return p, invalid("the token is not one of this server's")
	}
	return p, nil
}

func (r *request) query() error {
	var q sharewire.Query
	if err := json.NewDecoder(http.MaxBytesReader(r.w, r.Body, largestQuery)).Decode(&q); err != nil && !errors.Is(err, io.EOF) {
		return invalid("the body is not a query in JSON of at most 1 MiB")
	}
	dated := q.Version != nil || q.Timestamp != ""
	switch {
	case q.MaxFiles < 0:
		return invalid("maxFiles must be positive")
	case q.StartingVersion != nil && dated:
		return invalid("give only one of version, timestamp and startingVersion")
	case (q.IncludeRefreshToken || q.RefreshToken != "") && (dated || q.StartingVersion != nil || q.PageToken != ""):
		return invalid("a refresh token goes only with the first page of the latest version")
	}
	answer := &reply{pageSize: q.MaxFiles, dated: dated, refreshable: q.IncludeRefreshToken, laterMetadata: true, laterProtocols: q.IncludeHistoricalProtocol}
	var err error
	switch token := q.PageToken + q.RefreshToken; {
	case token != "":
		answer.place, err = parsePlace(token)
	case q.StartingVersion != nil:
		if answer.first, answer.last = *q.StartingVersion, r.log.Latest(); q.EndingVersion != nil {
			answer.last = *q.EndingVersion
		}
	default:
		answer.first, err = r.resolve(q.Version, q.Timestamp, r.log.Until)
	}
	if err != nil {
		return err
	} else if q.StartingVersion != nil {
		return r.respondWithRange(answer, false)
	}
	if answer.head, err = r.log.State(r.Context(), answer.first, true); err != nil {
		return err
	}
	answer.whole = answer.head.Added
	answer.addFiles(&answer.head, added, hinted(answer.ordered(answer.head.Added), q, answer.head.Metadata))
	return r.respond(answer)
}

// ordered keeps the log's order, in which a local reader shows rows. That depends on the checkpoint read, so pages go by path.
func (a *reply) ordered(files []deltalog.File) []deltalog.File {
	if a.pageSize > 0 || a.offset > 0 {
		slices.SortFunc(files, func(a, b deltalog.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return files
}

func (r *request) changes() (err error) {
	answer := &reply{laterMetadata: r.flag("includeHistoricalMetadata"), laterProtocols: r.flag("includeHistoricalProtocol")}
	size, err := r.number("maxFiles")
	if size != nil {
		answer.pageSize = int(*size)
	}
	switch token := r.FormValue("pageToken"); {
	case err != nil:
	case token != "":
		answer.place, err = parsePlace(token)
	case r.FormValue("startingVersion")+r.FormValue("startingTimestamp") == "":
		err = invalid("give startingVersion or startingTimestamp")
	default:
		if answer.first, err = r.resolveParameters("startingVersion", "startingTimestamp", r.log.Since); err == nil {
			answer.last, err = r.resolveParameters("endingVersion", "endingTimestamp", r.log.Until)
		}
	}
	if err != nil {
		return err
	}
	return r.respondWithRange(answer, true)
}

func hasFeed(m *deltalog.Metadata) bool {
	return strings.EqualFold(m.Configuration["delta.enableChangeDataFeed"], "true")
}

func (r *request) respondWithRange(answer *reply, feed bool) error {
	if answer.first > answer.last {
		return invalid("the range starts at version %d, after its end at version %d", answer.first, answer.last)
	}
	commits, err := r.log.Commits(r.Context(), answer.first, answer.last)
	if err != nil {
		return err
	}
	answer.head, answer.commits, answer.dated = commits[0], commits, true
	// A client that is told of no later state needs the one that reads the whole range.
	if end := commits[len(commits)-1]; !answer.laterMetadata {
		answer.head.Protocol, answer.head.Metadata = end.Protocol, end.Metadata
	} else if !answer.laterProtocols {
		answer.head.Protocol = end.Protocol
	}
	for i := range commits {
		commit := &commits[i]
		if i > 0 {
			answer.addState(commit, &commits[i-1])
		}
		switch {
		case feed && !hasFeed(commit.Metadata):
			return invalid("version %d has no change data feed; it takes delta.enableChangeDataFeed", commit.Version)
		case feed && (len(commit.ChangeData) > 0 || commit.Quiet):
			answer.addFiles(commit, changeData, answer.ordered(commit.ChangeData))
		default:
			answer.addFiles(commit, removed, answer.ordered(commit.Removed))
			answer.addFiles(commit, added, answer.ordered(commit.Added))
		}
	}
	return r.respond(answer)
}
