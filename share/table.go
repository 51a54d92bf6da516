package share

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"lakeglass/internal/sharewire"
)

// Table is one shared table. It is safe for concurrent use, and remembers how to read every file that it has listed.
type Table struct {
	client *Client
	name   Name
	urls   *urlBook
	// downloads counts those that succeeded.
	downloads atomic.Int64
}

// Table makes no request, so it does not check that the table exists.
func (c *Client) Table(name Name) *Table {
	return &Table{client: c, name: name, urls: &urlBook{byID: map[string]signedURL{}}}
}

func (t *Table) Name() Name { return t.name }

func (t *Table) path(rest ...string) []string {
	return append([]string{"shares", t.name.Share, "schemas", t.name.Schema, "tables", t.name.Table}, rest...)
}

// Point is a place in a table's history. The zero Point is the latest version; any other needs the provider to share history.
type Point struct {
	version *int64
	time    string
}

// AtVersion names a version.
func AtVersion(version int64) Point { return Point{version: &version} }

// AtTime names the last version made at or before a time or, as the start of a range, the first made at or after it.
func AtTime(when time.Time) Point { return Point{time: spellTime(when)} }

func spellTime(when time.Time) string { return when.UTC().Format("2006-01-02T15:04:05.999Z") }

func (p Point) set(params url.Values, versionName, timeName string) {
	if p.version != nil {
		params.Set(versionName, strconv.FormatInt(*p.version, 10))
	} else if p.time != "" {
		params.Set(timeName, p.time)
	}
}

// Version returns the latest version. It is the cheapest request.
func (t *Table) Version(ctx context.Context) (int64, error) { return t.version(ctx, nil) }

// VersionSince returns the first version made at or after a time.
func (t *Table) VersionSince(ctx context.Context, when time.Time) (int64, error) {
	// Rounding up keeps out a commit made earlier in the same millisecond.
	return t.version(ctx, url.Values{"startingTimestamp": {spellTime(when.Add(time.Millisecond - 1))}})
}

func (t *Table) version(ctx context.Context, params url.Values) (version int64, err error) {
	read := func(response *http.Response) (err error) {
		version, err = t.client.versionOf(response)
		return err
	}
	err = t.client.call(ctx, call{method: http.MethodGet, path: t.path("version"), params: params}, read)
	// The first servers answer a HEAD of the table instead.
	if statusOf(err) == http.StatusNotFound && params == nil && t.client.call(ctx, call{method: http.MethodHead, path: t.path()}, read) == nil {
		return version, nil
	}
	return version, err
}

// Metadata returns a Listing without files.
func (t *Table) Metadata(ctx context.Context, at Point) (*Listing, error) {
	params := url.Values{}
	at.set(params, "version", "timestamp")
	p, err := t.page(ctx, call{method: http.MethodGet, path: t.path("metadata"), params: params}, false, t.client.tableMeter())
	if err == nil && p.status != nil {
		err = fail(ErrAnswer, "%s sent a query's status in place of metadata", t.client.who)
	}
	if err != nil {
		return nil, err
	}
	return &p.Listing, t.checkVersion(at, p.Version)
}

// checkVersion catches a server that ignores what it does not know.
func (t *Table) checkVersion(asked Point, answered int64) error {
	if asked.version != nil && *asked.version != answered {
		return fail(ErrRejected, "%s answered for version %d when asked for version %d", t.client.who, answered, *asked.version)
	}
	return nil
}

// Query asks for the files of one version. The provider may ignore its hints, so the caller must still filter and count rows.
type Query struct {
	At Point
	// Predicate is the protocol's JSON predicate, and SQLPredicates are conjuncts in its older form.
	Predicate     string
	SQLPredicates []string
	// Limit is how many rows will be read, or 0 for all. It is safe with a predicate only if the provider applies that exactly.
	Limit int64
}

// Query returns the files of a version.
func (t *Table) Query(ctx context.Context, q Query) (*Listing, error) {
	body := sharewire.Query{
		Version: q.At.version, Timestamp: q.At.time, IncludeRefreshToken: q.At == Point{},
		JSONPredicateHints: q.Predicate, PredicateHints: q.SQLPredicates,
	}
	if q.Limit > 0 && q.Limit <= math.MaxInt32 {
		body.LimitHint = &q.Limit
	}
	answer, err := t.query(ctx, body)
	// The reference server cannot make a refresh token for a table that was configured without an id.
	if body.IncludeRefreshToken && statusOf(err) == http.StatusInternalServerError {
		body.IncludeRefreshToken = false
		answer, err = t.query(ctx, body)
	}
	if errors.Is(err, ErrRejected) {
		if p, _ := t.page(ctx, call{method: http.MethodGet, path: t.path("metadata")}, false, t.client.tableMeter()); p != nil && p.noURLs {
			err = fail(ErrRejected, "%s shares this table only through cloud credentials (access mode dir), which Lakeglass does not support", t.client.who)
		}
	}
	if err == nil {
		err = t.checkVersion(q.At, answer.Version)
	}
	if err != nil {
		return nil, err
	}
	t.remember(answer, t.snapshotRenewal(body, answer.Version, answer.end.RefreshToken))
	return &answer.Listing, nil
}

// snapshotRenewal asks for the same version again: by its refresh token, or else by its number.
// Failing both, the latest version serves for the files that it still has.
func (t *Table) snapshotRenewal(first sharewire.Query, version int64, token string) renewal {
	// With a limit, the provider might pick other files the next time.
	first.LimitHint = nil
	return func(ctx context.Context) (answer *page, err error) {
		refreshed, pinned := first, first
		if refreshed.RefreshToken = token; token != "" {
			if answer, err = t.query(ctx, refreshed); err == nil && answer.Version == version {
				token = answer.end.RefreshToken
				return answer, nil
			}
		}
		pinned.Version, pinned.Timestamp, pinned.IncludeRefreshToken = &version, "", false
		if answer, err = t.query(ctx, pinned); first.Version == nil && first.Timestamp == "" && errors.Is(err, ErrRejected) {
			return t.query(ctx, first)
		}
		return answer, err
	}
}

// Commits returns the files that the commits from first to last added and removed, less those that they only rearranged.
func (t *Table) Commits(ctx context.Context, first, last int64) (*Listing, error) {
	ask := func(ctx context.Context) (*page, error) {
		return t.query(ctx, sharewire.Query{StartingVersion: &first, EndingVersion: &last, IncludeHistoricalProtocol: true})
	}
	return t.changes(ctx, AtVersion(last), ask, func(*page) renewal { return ask })
}

// Changes returns the files of the change data feed, which the table must have enabled, between two commits and including both.
func (t *Table) Changes(ctx context.Context, from, to Point) (*Listing, error) {
	if from == (Point{}) {
		return nil, errors.New("changes need a version or a time to start from")
	}
	ask := func(from Point) renewal {
		return func(ctx context.Context) (*page, error) { return t.feed(ctx, from, to) }
	}
	return t.changes(ctx, to, ask(from), func(answer *page) renewal { return ask(AtVersion(answer.Version)) })
}

func (t *Table) changes(ctx context.Context, to Point, ask renewal, again func(*page) renewal) (*Listing, error) {
	answer, err := ask(ctx)
	if err != nil {
		return nil, err
	}
	// To the provider, the end is only a hint.
	last := valueOr(to.version, math.MaxInt64)
	answer.Files = slices.DeleteFunc(answer.Files, func(f File) bool { return f.Version < answer.Version || f.Version > last })
	answer.Later = slices.DeleteFunc(answer.Later, func(s State) bool { return s.Version > last })
	t.remember(answer, again(answer))
	return &answer.Listing, nil
}
