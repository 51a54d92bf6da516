package resolver

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync/atomic"
)

// Pinned is a Table of one version, for a guest: it answers for no other, and reads only that version's files.
type Pinned struct {
	whole   *Whole
	version int64
	// ids are those of the last answer.
	ids atomic.Pointer[map[string]bool]
}

func (w *Whole) Pin(version int64) *Pinned { return &Pinned{whole: w, version: version} }

// refusal wraps fs.ErrPermission.
type refusal struct{ version int64 }

func (r refusal) Unwrap() error { return fs.ErrPermission }

func (r refusal) Error() string {
	return fmt.Sprintf("this guest link is for version %d only, without history or changes", r.version)
}

func (p *Pinned) Ask(ctx context.Context, question string) ([]byte, error) {
	words, own := append(strings.SplitN(question, " ", 3), ""), strconv.FormatInt(p.version, 10)
	switch kind := words[0]; {
	case kind == "version":
		_, err := p.whole.Version(ctx)
		return numbered(p.version), err
	case kind == "outline", (kind == "latest" || kind == "hinted") && words[1] == own, kind == "at" && words[1] == "v"+own:
	default:
		return nil, refusal{p.version}
	}
	s, err := p.whole.snapshot(ctx, p.version, p.whole.list)
	if err != nil {
		return nil, err
	}
	p.ids.Store(&s.ids)
	return s.whole, nil
}

func (p *Pinned) ReadAt(ctx context.Context, id string, into []byte, offset int64) (int64, error) {
	if ids := p.ids.Load(); ids == nil || !(*ids)[id] {
		return 0, refusal{p.version}
	}
	return p.whole.ReadAt(ctx, id, into, offset)
}
