package share

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"lakeglass/internal/turn"
)

const (
	// A URL is renewed when this much of its life is left, or a quarter of a shorter one.
	expiryMargin = time.Minute
	// A URL that states no expiry is dropped from memory after this long.
	assumedLife = time.Hour
)

// A renewal repeats the request that listed some files.
type renewal func(ctx context.Context) (*page, error)

// An origin is one answer, as far as it takes to get fresh URLs for its files.
type origin struct {
	renew renewal
	// turn is held during a renewal, so that all the readers of a scan share one.
	turn turn.Lock
	// Ids are unique only within one table and one response format.
	tableID, format string
}

type signedURL struct {
	id, url         string
	size            int64 // or 0
	issued, expires time.Time
	origin          *origin
}

// due ignores an expiry that had passed when the URL came: one of the two clocks is wrong.
func (s signedURL) due() bool {
	life := s.expires.Sub(s.issued)
	return s.url == "" || life > 0 && time.Until(s.expires) < min(expiryMargin, life/4)
}

// urlBook has the newest URL of each file. An id always means the same bytes, so no renewal can change what a scan reads.
type urlBook struct {
	mutex sync.Mutex
	byID  map[string]signedURL
	swept time.Time
}

func (b *urlBook) find(id string) (signedURL, bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	s, known := b.byID[id]
	return s, known
}

func (b *urlBook) enter(urls []signedURL, from *origin) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := time.Now()
	if now.Sub(b.swept) > assumedLife {
		b.swept = now
		for id, s := range b.byID {
			if now.Sub(s.issued) > assumedLife {
				s.url = ""
				b.byID[id] = s
			}
		}
	}
	for _, s := range urls {
		if old, known := b.byID[s.id]; known && s.size == 0 {
			s.size = old.size
		}
		s.issued, s.origin = now, from
		b.byID[s.id] = s
	}
}

func (t *Table) remember(answer *page, renew renewal) {
	t.urls.enter(answer.urls, &origin{renew: renew, turn: turn.New(), tableID: answer.ID, format: answer.format})
	answer.urls, answer.changed = nil, nil
}

// renewed returns a newer URL than a stale one.
func (t *Table) renewed(ctx context.Context, stale signedURL) (signedURL, error) {
	if err := stale.origin.turn.Take(ctx); err != nil {
		return stale, err
	}
	defer stale.origin.turn.Give()
	if current, _ := t.urls.find(stale.id); current.issued.After(stale.issued) {
		return current, nil
	}
	answer, err := stale.origin.renew(ctx)
	if err != nil {
		return stale, fmt.Errorf("its URL has expired, and no new one could be had: %w", err)
	} else if answer.ID != stale.origin.tableID {
		return stale, fail(ErrRejected, "its URL has expired, and %s has since replaced the table; open it again", t.client.who)
	}
	t.urls.enter(answer.urls, stale.origin)
	for _, s := range answer.urls {
		if s.id == stale.id {
			current, _ := t.urls.find(stale.id)
			return current, nil
		}
	}
	return stale, fail(ErrRejected, "its URL has expired, and the table has moved on to version %d, which lacks the file; "+
		"%s gives no URLs for the version being read, so open the table again", answer.Version, t.client.who)
}

func (t *Table) cacheKey(s signedURL) string {
	return fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%d", t.client.profile.Endpoint(), strings.ToLower(t.name.String()), s.origin.tableID, s.origin.format, s.id, s.size)
}
