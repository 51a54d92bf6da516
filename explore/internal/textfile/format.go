package textfile

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

// Sizes are in bytes of text. Only the last two, which are limits, can change an answer; tests shrink them all.
type Sizes struct {
	// Head is what opening reads, and Chunk about what a query reads at a time.
	Head, Chunk int
	// Stretch is the most that a worker is given to survey at a time.
	Stretch      int64
	Record       int
	Decompressed int64
}

func DefaultSizes() Sizes {
	return Sizes{Head: 256 << 10, Chunk: 1 << 20, Stretch: 32 << 20, Record: filelimit.Record, Decompressed: 32 << 30}
}

// New returns the format of a syntax.
func New(syntax Syntax) source.TextFormat { return NewSized(syntax, DefaultSizes()) }

func NewSized(syntax Syntax, sizes Sizes) source.TextFormat { return &format{syntax, sizes} }

type format struct {
	syntax Syntax
	sizes  Sizes
}

func (f *format) Name() string { return f.syntax.Name() }

func (f *format) Claims(name string) bool {
	return f.syntax.Claims(strings.ToLower(filetype.Unwrapped(name)))
}

func (f *format) newStream(c content) *stream {
	return &stream{content: c, limit: f.sizes.Decompressed}
}

func (f *format) Open(ctx context.Context, r *source.Reader) (source.File, error) {
	head, err := f.Sniff(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	return head.Survey(ctx, source.Survey{AtOnce: 1, Ask: func(ctx context.Context, question []byte) ([]byte, int, error) {
		answer, err := f.Examine(ctx, r, question)
		return answer, 0, err
	}})
}

func (f *format) Reopen(data []byte) (source.File, error) {
	r := &wire.Reader{Data: data}
	return f.newFile(f.decodeLayout(r), progress{})
}

var byteOrderMark = []byte("\ufeff")

func (f *format) Sniff(ctx context.Context, r *source.Reader, options source.Options) (source.TextFile, error) {
	if value := options["malformed"]; value != "" && value != "fail" && value != "skip" {
		return nil, fmt.Errorf("malformed is %q, but must be fail or skip", value)
	}
	c, text, whole, err := f.readHead(ctx, r, options)
	defer r.Memory.Return(text)
	if err != nil {
		return nil, err
	}
	head := Head{bytes.TrimPrefix(text, byteOrderMark), whole, f.Claims(r.Object.Name), r.Memory}
	dialect, err := f.syntax.Detect(head, options)
	if err != nil {
		return nil, err
	}
	offset, lines := dialect.Start()
	start := int64(len(text) - len(head.Text) + offset)
	found := stretch{layout: layout{content: c, dialect: dialect, start: start}, lines: int64(lines)}
	if _, err := found.take(ctx, &Piece{Text: head.Text[offset:], Last: whole, Memory: r.Memory}); err != nil {
		return nil, err
	}
	return f.newFile(found.layout, progress{found.lines, found.rejects, r.Size, !whole, options["malformed"] == "skip"})
}

// readHead returns a borrowed buffer. It reads on until that has a few lines, however wide.
func (f *format) readHead(ctx context.Context, r *source.Reader, options source.Options) (c content, text []byte, whole bool, err error) {
	const fewLines, widest = 4, 16
	start := make([]byte, 32)
	n, err := f.newStream(c).read(ctx, r, start, 0)
	if c = compressionOf(start[:n]); err == nil && c.sequential() {
		n, err = f.readStart(ctx, r, c, start)
	}
	c.encoding = encodingOf(start[:n], options)
	for size := f.sizes.Head; err == nil; size *= 4 {
		wanted := size
		if !c.sequential() {
			wanted = int(min(int64(size), r.Size+1))
		}
		if text, err = r.Memory.Borrow(wanted); err != nil {
			break
		}
		n, err = f.readStart(ctx, r, c, text)
		text, whole = text[:n], n < wanted
		if whole || size >= widest*f.sizes.Head || bytes.Count(text, []byte("\n")) >= fewLines || bytes.Count(text, []byte("\r")) >= fewLines {
			break
		}
		r.Memory.Return(text)
		text = nil
	}
	return c, text, whole, err
}

func (f *format) readStart(ctx context.Context, r *source.Reader, c content, into []byte) (int, error) {
	if err := r.Memory.Reserve(c.memory()); err != nil {
		return 0, err
	}
	defer r.Memory.Release(c.memory())
	return f.newStream(c).read(ctx, r, into, 0)
}

func (f *format) tooLong(line int64) error {
	return fmt.Errorf("line %d starts a record that is over the limit of %s; a quote may have been left open", line, memory.Size(int64(f.sizes.Record)))
}
