package share

import (
	"crypto/sha256"
	"fmt"
)

// limits bound one answer with all its pages, so that a provider can neither fill the memory nor page for ever.
type limits struct {
	// piece is the most bytes that are decoded at once: a line about a table, or a page of names.
	piece               int
	bytes, items, pages int64
}

var (
	tableLimits   = limits{piece: 64 << 20, bytes: 2 << 30, items: 2_000_000, pages: 100_000}
	catalogLimits = limits{piece: 16 << 20, bytes: 256 << 20, items: 1_000_000, pages: 100_000}
)

// A meter holds an answer against its limits. An attempt that may be repeated counts on a copy.
type meter struct {
	most                limits
	who, noun           string
	bytes, items, pages int64
}

func (c *Client) tableMeter() *meter { return &meter{most: tableLimits, who: c.who, noun: "files"} }

func (c *Client) catalogMeter() *meter {
	return &meter{most: catalogLimits, who: c.who, noun: "shares, schemas and tables"}
}

func (m *meter) count(bytes, items int) error {
	m.bytes, m.items = m.bytes+int64(bytes), m.items+int64(items)
	switch {
	case m.bytes > m.most.bytes:
		return m.exceeded("an answer of over %d MiB", m.most.bytes>>20)
	case m.items > m.most.items:
		return m.exceeded("over %d %s", m.most.items, m.noun)
	}
	return nil
}

func (m *meter) exceeded(format string, args ...any) error {
	return fail(ErrAnswer, "%s sent %s, which is more than Lakeglass takes", m.who, fmt.Sprintf(format, args...))
}

// pageTokens has a digest of each that one listing has given, since a token may be long.
type pageTokens map[[sha256.Size]byte]bool

// turn takes the token that a page ends with, which is empty on the last.
func (m *meter) turn(seen pageTokens, token string) error {
	digest := sha256.Sum256([]byte(token))
	if seen[digest] {
		return fail(ErrAnswer, "the pages of %s never end", m.who)
	}
	seen[digest] = true
	if m.pages++; m.pages > m.most.pages {
		return m.exceeded("over %d pages", m.most.pages)
	}
	return nil
}
