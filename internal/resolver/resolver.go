// Package resolver answers the engine's questions about a shared table, wherever the credentials are:
// in the same process, or on the server for an engine in a browser. explore/table/delta is the other side.
//
// A question is words between spaces. A point is "v" and a version or "t" and microseconds, and then "x" if it is exclusive.
//
//	version                           the number of the latest version
//	outline                           the latest version, without files
//	latest VERSION                    that version or, if the provider has moved on and keeps no history, the latest
//	hinted VERSION LIMIT [PREDICATE]  the same, though the provider may leave files out
//	at POINT                          a version
//	changes POINT POINT               the state before a range, and then each of its commits
//	history VERSION                   notices, and then each commit up to that version
//
// An answer is Delta commits with the byte 0x1E between them. In place of paths they have file ids, and so no URL.
// Both sides are always one build, so none of this is stored or has a version.
package resolver

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"lakeglass/internal/turn"
	"lakeglass/share"
)

// Table is what the engine needs of a shared table. It is safe for concurrent use.
type Table interface {
	Ask(ctx context.Context, question string) ([]byte, error)
	// ReadAt takes the ids in the answers.
	ReadAt(ctx context.Context, id string, into []byte, offset int64) (downloaded int64, err error)
}

// ErrQuestion is for a question that the engine would never ask.
var ErrQuestion = errors.New("the question is malformed")

// Whole is a Table with all the history that its provider shares.
type Whole struct {
	*share.Table

	// listing is held while a version is listed, so that those who want it at once share the work.
	listing turn.Lock
	recent  []*snapshot
	// surveying is the lock on the survey.
	surveying turn.Lock
	survey    survey

	mutex sync.Mutex
	// id and latest are as the provider last stated them.
	id     string
	latest int64
	times  map[int64]time.Time
}

func New(table *share.Table) *Whole {
	return &Whole{Table: table, listing: turn.New(), surveying: turn.New(), times: map[int64]time.Time{}}
}

func (w *Whole) Ask(ctx context.Context, question string) ([]byte, error) {
	words := append(strings.SplitN(question, " ", 4), "", "", "")
	version, versionErr := strconv.ParseUint(words[1], 10, 62)
	limit, limitErr := strconv.ParseInt(words[2], 10, 64)
	from, isFrom := parsePoint(words[1])
	to, isTo := parsePoint(words[2])
	switch kind := words[0]; {
	case kind == "version":
		latest, err := w.Version(ctx)
		return numbered(latest), err
	case kind == "outline":
		return w.outline(ctx)
	case kind == "latest" && versionErr == nil:
		return w.current(ctx, int64(version))
	case kind == "hinted" && versionErr == nil && limitErr == nil:
		return w.hinted(ctx, int64(version), share.Query{Limit: limit, Predicate: words[3]})
	case kind == "at" && isFrom:
		return w.at(ctx, from)
	case kind == "changes" && isFrom && isTo:
		return w.changes(ctx, from, to)
	case kind == "history" && versionErr == nil:
		return w.history(ctx, int64(version))
	}
	return nil, ErrQuestion
}

// A point is a time if it has one, and otherwise a version.
type point struct {
	version   int64
	time      *time.Time
	exclusive bool
}

func parsePoint(word string) (p point, ok bool) {
	word, p.exclusive = strings.CutSuffix(word, "x")
	number, err := strconv.ParseInt(strings.TrimLeft(word, "vt"), 10, 63)
	if p.version = number; strings.HasPrefix(word, "t") {
		p.time = new(time.UnixMicro(number).UTC())
	}
	return p, err == nil
}

// declined tells a provider that will not answer from one that cannot.
func declined(err error) bool {
	return errors.Is(err, share.ErrRejected) || errors.Is(err, share.ErrNotFound)
}

// head is the check that comes before anything kept is used: it shows that the table is still shared, and still the same.
func (w *Whole) head(ctx context.Context) (*share.Listing, error) {
	head, err := w.Metadata(ctx, share.Point{})
	if err != nil {
		return nil, err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if head.ID != w.id {
		clear(w.times)
	}
	w.id, w.latest = head.ID, head.Version
	return head, nil
}

// noHistory is the provider's refusal to go by version at all.
type noHistory struct {
	latest int64
	cause  error
}

func (n noHistory) Unwrap() error { return n.cause }

func (n noHistory) Error() string {
	return fmt.Sprintf("its history is not shared, only its latest version, %d: %v", n.latest, n.cause)
}

// explain says of a declined request whether that is because no history is shared.
func (w *Whole) explain(ctx context.Context, cause error, what string, args ...any) error {
	if !declined(cause) {
		return cause
	}
	head, err := w.head(ctx)
	if err != nil {
		return err
	}
	if _, err := w.peek(ctx, share.AtVersion(head.Version)); declined(err) {
		return noHistory{head.Version, err}
	}
	return fmt.Errorf("%s: %w; the latest version is %d", fmt.Sprintf(what, args...), cause, head.Version)
}

// peek is the cheapest request that gives a version's time.
func (w *Whole) peek(ctx context.Context, at share.Point) (*share.Listing, error) {
	listing, err := w.Query(ctx, share.Query{At: at, Limit: 1})
	if err == nil {
		w.noteTime(listing)
	}
	return listing, err
}

// noteTime takes the listing of one version.
func (w *Whole) noteTime(listing *share.Listing) {
	if len(listing.Files) > 0 && !listing.Files[0].Time.IsZero() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.times[listing.Version] = listing.Files[0].Time
	}
}

func (w *Whole) knownTime(version int64) time.Time {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.times[version]
}

// timeOf is zero if the provider will not say, or the version has no file to carry it.
func (w *Whole) timeOf(ctx context.Context, version int64) (time.Time, error) {
	if made := w.knownTime(version); !made.IsZero() {
		return made, nil
	}
	if _, err := w.peek(ctx, share.AtVersion(version)); err != nil && !declined(err) {
		return time.Time{}, err
	} else if err != nil || !w.knownTime(version).IsZero() {
		return w.knownTime(version), nil
	}
	// The reference server dates the files of a commit, but not those of a version.
	if commit, err := w.Commits(ctx, version, version); err == nil {
		w.noteTime(commit)
	} else if !declined(err) {
		return time.Time{}, err
	}
	return w.knownTime(version), nil
}

func spellTime(when time.Time) string { return when.UTC().Format("2006-01-02 15:04:05.999 UTC") }
