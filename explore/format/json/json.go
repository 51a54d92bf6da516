// Package json reads JSON Lines, arrays of JSON records, and records that simply follow each other.
package json

import (
	"bytes"
	"context"
	"errors"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/wire"
)

// New returns the JSON format, to hand to a session.
func New() source.Format { return textfile.New(syntax{}) }

type syntax struct{}

func (syntax) Name() string            { return filetype.JSON }
func (syntax) Claims(name string) bool { return filetype.ByName(name).Name == filetype.JSON }

func (syntax) Detect(head textfile.Head, _ source.Options) (textfile.Dialect, error) {
	// The head is short, so nothing here needs to be cancelled.
	ctx, t := context.Background(), newTape(head.Text, head.Whole, head.Memory)
	defer t.Close()
	d := &dialect{framing: framing{layout: inLines, lineEnd: '\n'}, root: &shape{}}
	if !bytes.Contains(t.text, []byte("\n")) && bytes.Contains(t.text, []byte("\r")) {
		d.lineEnd = '\r'
	}
	start := t.skipFiller(0)
	end, err := t.value(ctx, start, 0)
	_, malformed := errors.AsType[*syntaxError](err)
	if err != nil && !malformed && !errors.Is(err, errIncomplete) {
		return nil, err
	}
	first, second, next := t.peek(start), t.peek(t.skipSpace(start+1)), t.skipFiller(end)
	// A header such as [id],[name] is malformed, and one such as "id","name" has more on its line.
	line, _, _ := bytes.Cut(t.text[end:], []byte{d.lineEnd})
	endsLine := err == nil && len(bytes.Trim(line, filler)) == 0
	switch {
	case first == '{' && (second == '"' || err == nil || head.Claimed):
		d.objects, d.alone = true, err == nil && next == len(t.text) || errors.Is(err, errIncomplete)
		if bytes.IndexByte(t.text[start:max(end, t.skipSpace(start+1))], d.lineEnd) >= 0 {
			d.layout = inSequence
		}
	case first == '[' && endsLine && t.peek(next) == '[':
	case first == '[' && (second == '{' || head.Claimed || errors.Is(err, errIncomplete) || err == nil && next == len(t.text)):
		d.layout, d.start, d.lines = inArray, start+1, bytes.Count(t.text[:start], []byte{d.lineEnd})
		d.objects = second == '{' || second == ']' || second == 'n' && bytes.HasPrefix(bytes.TrimLeft(t.text[start+1:], filler+"nul"), []byte("{"))
		if head.Whole && start+1 == len(t.text) {
			return nil, errors.New("its JSON array is not closed; the file may be cut short")
		}
	case head.Claimed && (start == len(t.text) || bytes.Contains(t.text, []byte{d.lineEnd, '{', '"'})):
		d.objects = true
	case !head.Claimed || !endsLine:
		return nil, &source.ForeignError{Reason: "not JSON (it starts with no object or array)"}
	}
	return d.offered(), nil
}

// dialect is a file's framing, and the shape of the records seen so far.
type dialect struct {
	framing
	start, lines int
	// alone says that the first record fills the head.
	alone bool
	root  *shape
	// These are set once some string was not UTF-8, or some object had a key twice.
	hasLegacyText, hasRepeats bool
}

// splittable is a dialect whose records start on lines of their own.
type splittable struct{ *dialect }

func (d *dialect) offered() textfile.Dialect {
	if d.layout == inArray || !d.objects {
		return d
	}
	return splittable{d}
}

func (s splittable) Guess(text []byte) int {
	if at := bytes.Index(text, []byte{s.lineEnd, '{'}); at >= 0 {
		return at + 1
	}
	return -1
}

func (d *dialect) Start() (offset, lines int) { return d.start, d.lines }

func (d *dialect) Encode(w *wire.Writer) {
	w.String(d.layout)
	w.Int(int(d.lineEnd))
	for _, flag := range []bool{d.objects, d.alone, d.hasLegacyText, d.hasRepeats} {
		w.Bool(flag)
	}
	d.root.encode(w)
}

func (syntax) DecodeDialect(r *wire.Reader) textfile.Dialect {
	d := &dialect{framing: framing{r.Text(), byte(r.Int()), r.Bool()}, alone: r.Bool(), hasLegacyText: r.Bool(), hasRepeats: r.Bool(), root: decodeShape(r)}
	return d.offered()
}

func (d *dialect) clone() *dialect {
	clone := *d
	clone.root = &shape{}
	clone.root.merge(d.root, true)
	return &clone
}

func (d *dialect) Survey(ctx context.Context, p *textfile.Piece) (_ textfile.Dialect, err error) {
	next, t := d.clone(), newTape(p.Text, p.Last, p.Memory)
	defer t.Close()
	s := surveyor{tape: t, extent: next.root.extent()}
	lineEnd, counted, line := []byte{d.lineEnd}, 0, 0
	p.Used, err = d.walk(ctx, t, visitor{
		record: func(first int) error {
			p.Rows++
			err := s.record(next.root, first, d.objects)
			t.tokens = t.tokens[:0]
			return err
		},
		reject: func(at int, reason string) {
			if at < counted {
				counted, line = 0, 0
			}
			counted, line = at, line+bytes.Count(t.text[counted:at], lineEnd)
			p.Reject(line, reason, excerpt(t.text, at, d.lineEnd))
		},
	})
	p.Lines = bytes.Count(t.text[:p.Used], lineEnd)
	next.hasLegacyText, next.hasRepeats = d.hasLegacyText || t.hasLegacyText, d.hasRepeats || s.hasRepeats
	return next.offered(), err
}

// excerpt is the part of a line around an offset, since one line may be the whole file.
func excerpt(text []byte, at int, lineEnd byte) []byte {
	const reach = 60
	before, after := text[max(at-reach, 0):at], text[at:min(at+2*reach, len(text))]
	after, _, _ = bytes.Cut(after, []byte{lineEnd})
	return text[at-len(before)+bytes.LastIndexByte(before, lineEnd)+1 : at+len(after)]
}

func (d *dialect) Merge(later textfile.Dialect) textfile.Dialect {
	other, isPlain := later.(*dialect)
	if !isPlain {
		other = later.(splittable).dialect
	}
	merged := d.clone()
	merged.root.merge(other.root, true)
	merged.hasLegacyText, merged.hasRepeats = d.hasLegacyText || other.hasLegacyText, d.hasRepeats || other.hasRepeats
	return merged.offered()
}

func (d *dialect) AsText(column string) textfile.Dialect {
	retyped := d.clone()
	if at, found := retyped.root.byName[column]; found {
		retyped.root.members[at].asText = true
	}
	return retyped.offered()
}
