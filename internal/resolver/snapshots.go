package resolver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lakeglass/share"
)

const (
	keptSnapshots = 3
	// A version's files never change, but those of a shared view may without a new version.
	snapshotLife = time.Minute
)

// A snapshot is the whole of one version, ready to be sent.
type snapshot struct {
	version int64
	tableID string
	listed  time.Time
	// ids has every file that reading the version takes.
	ids map[string]bool
	// whole is the answer. Its actions start at body.
	whole []byte
	body  int
}

func (w *Whole) outline(ctx context.Context) ([]byte, error) {
	head, err := w.head(ctx)
	if err != nil {
		return nil, err
	}
	var a answer
	a.section(info{Version: head.Version, Files: known(head.TableFiles)})
	a.state(head.State)
	return a.Bytes(), nil
}

// list asks for the latest version as such, since a provider may share no other. If that
// has moved on and the wanted one is declined, it returns the latest along with the refusal.
func (w *Whole) list(ctx context.Context, version int64, q share.Query) (listing *share.Listing, err error) {
	w.mutex.Lock()
	wasLatest := version == w.latest
	w.mutex.Unlock()
	if wasLatest {
		if listing, err = w.Query(ctx, q); err != nil || listing.Version == version {
			return listing, err
		}
	}
	q.At = share.AtVersion(version)
	pinned, err := w.Query(ctx, q)
	if err != nil {
		return listing, err
	}
	w.noteTime(pinned)
	return pinned, nil
}

// listOrLatest settles for the latest version.
func (w *Whole) listOrLatest(ctx context.Context, version int64, q share.Query) (*share.Listing, error) {
	listing, err := w.list(ctx, version, q)
	switch {
	case !declined(err):
		return listing, err
	case listing != nil:
		return listing, nil
	}
	return w.Query(ctx, q)
}

func (w *Whole) hinted(ctx context.Context, version int64, q share.Query) ([]byte, error) {
	listing, err := w.listOrLatest(ctx, version, q)
	if errors.Is(err, share.ErrRejected) {
		return w.current(ctx, version) // it may be the hints that the provider will not have
	} else if err != nil {
		return nil, err
	}
	var a answer
	a.section(info{Version: listing.Version, Files: known(listing.TableFiles)})
	a.state(listing.State)
	err = a.files(ctx, w.Table, listing.Files)
	return a.Bytes(), err
}

func (w *Whole) current(ctx context.Context, version int64) ([]byte, error) {
	s, err := w.snapshot(ctx, version, w.listOrLatest)
	if err != nil {
		return nil, err
	}
	return s.whole, nil
}

func (w *Whole) snapshot(ctx context.Context, version int64, list func(context.Context, int64, share.Query) (*share.Listing, error)) (*snapshot, error) {
	head, err := w.head(ctx)
	if err == nil {
		err = w.listing.Take(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer w.listing.Give()
	w.recent = slices.DeleteFunc(w.recent, func(s *snapshot) bool { return s.tableID != head.ID || time.Since(s.listed) > snapshotLife })
	if at := slices.IndexFunc(w.recent, func(s *snapshot) bool { return s.version == version }); at >= 0 {
		return w.recent[at], nil
	}
	listing, err := list(ctx, version, share.Query{})
	if err != nil {
		return nil, err
	}
	made := w.knownTime(listing.Version)
	if len(listing.Files) > 0 {
		// The rows matter more than their date, so a failure only leaves that out.
		made, _ = w.timeOf(ctx, listing.Version)
	}
	var a answer
	a.section(info{Version: listing.Version, Timestamp: milliseconds(made)})
	s := &snapshot{version: listing.Version, tableID: listing.ID, listed: time.Now(), ids: map[string]bool{}, body: a.Len()}
	a.state(listing.State)
	if err := a.files(ctx, w.Table, listing.Files); err != nil {
		return nil, err
	}
	for _, f := range listing.Files {
		if s.ids[f.ID] = true; f.Deletes != nil {
			s.ids[f.Deletes.FileID] = true
		}
	}
	s.whole, w.recent = a.Bytes(), append(w.recent[max(len(w.recent)+1-keptSnapshots, 0):], s)
	return s, nil
}

func (w *Whole) at(ctx context.Context, p point) (_ []byte, err error) {
	var notice string
	if p.time != nil {
		if p.version, notice, err = w.versionAt(ctx, *p.time); err != nil {
			return nil, err
		}
	} else if p.version < 0 {
		return nil, fmt.Errorf("there is no version %d", p.version)
	}
	s, err := w.snapshot(ctx, p.version, w.list)
	if err != nil {
		return nil, w.explain(ctx, err, "version %d cannot be read", p.version)
	} else if notice == "" {
		return s.whole, nil
	}
	var a answer
	a.section(info{Version: s.version, Timestamp: milliseconds(w.knownTime(s.version)), Notices: []string{notice}})
	a.Write(s.whole[s.body:])
	return a.Bytes(), nil
}

// versionAt finds the last version made at or before a time, and says so.
func (w *Whole) versionAt(ctx context.Context, when time.Time) (version int64, notice string, err error) {
	found, err := w.peek(ctx, share.AtTime(when))
	if err == nil && w.knownTime(found.Version).After(when) {
		return 0, "", errors.New("the provider ignored the time, and answered with a later version")
	} else if err == nil {
		return found.Version, fmt.Sprintf("At %s, %s was at version %d, by its provider's clock.", spellTime(when), w.Name(), found.Version), nil
	}
	// Providers refuse a time after their last commit, where a local table gives its latest version.
	if declined(err) {
		if head, headErr := w.head(ctx); headErr == nil {
			if made, _ := w.timeOf(ctx, head.Version); !made.IsZero() && !when.Before(made) {
				return head.Version, fmt.Sprintf("%s is after the last commit of %s, so this is the latest: version %d, of %s by its provider's clock.",
					spellTime(when), w.Name(), head.Version, spellTime(made)), nil
			}
		}
	}
	return 0, "", w.explain(ctx, err, "the version at %s cannot be read", spellTime(when))
}
