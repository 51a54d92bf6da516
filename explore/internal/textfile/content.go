package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

const (
	largestWindow = 128 << 20
	inputBuffer   = 256 << 10
)

// content is what lies between a file's bytes and its text. Either part may be empty.
type content struct {
	compression, encoding string
	// window is what decompressing keeps in memory.
	window int64
}

func (c content) sequential() bool { return c.compression != "" || c.encoding != "" }

func (c content) memory() int64 {
	if !c.sequential() {
		return 0
	}
	return 2*c.window + 2*inputBuffer
}

func compressionOf(start []byte) content {
	var frame zstd.Header
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b\x08")):
		return content{compression: "gzip"}
	case frame.Decode(start) != nil:
		return content{}
	case frame.SingleSegment:
		frame.WindowSize = frame.FrameContentSize
	}
	return content{compression: "zstd", window: int64(min(frame.WindowSize, largestWindow))}
}

// encodingOf recognises UTF-16 by its byte order mark, or by the zeros in Latin letters.
func encodingOf(start []byte, options source.Options) string {
	if chosen := options["encoding"]; strings.HasPrefix(chosen, "utf-16") {
		return chosen
	} else if chosen != "" || len(start) < 4 {
		return ""
	}
	switch {
	case start[0] == 0xff && start[1] == 0xfe, start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0:
		return "utf-16le"
	case start[0] == 0xfe && start[1] == 0xff, start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0:
		return "utf-16be"
	}
	return ""
}

// stream reads a file's text. It outlives a task, so each use brings its own Reader.
type stream struct {
	content
	limit int64
	at    int64 // in the text
	input input
	text  io.Reader // nil until sequential content is first read
}

type input struct {
	ctx    context.Context
	reader *source.Reader
	// until is how far reading is likely to go on from at.
	at, until int64
	err       error
}

func (in *input) Read(into []byte) (int, error) {
	into = into[:max(0, min(int64(len(into)), in.reader.Size-in.at))]
	if len(into) == 0 {
		return 0, io.EOF
	}
	if in.err = in.reader.ReadOnward(in.ctx, into, in.at, in.until); in.err != nil {
		return 0, in.err
	}
	in.at += int64(len(into))
	return len(into), nil
}

func (s *stream) start() (err error) {
	s.text = bufio.NewReaderSize(&s.input, int(min(s.input.reader.Size, inputBuffer)))
	switch s.compression {
	case "gzip":
		s.text, err = gzip.NewReader(s.text)
	case "zstd":
		// With a concurrency of 1 it starts no goroutine, and so needs no closing.
		s.text, err = zstd.NewReader(s.text, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
	}
	if s.encoding != "" {
		order := unicode.LittleEndian
		if s.encoding == "utf-16be" {
			order = unicode.BigEndian
		}
		s.text = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Reader(s.text)
	}
	return err
}

// expect says that the text up to an offset is likely to be read in order.
func (s *stream) expect(until int64) {
	if s.input.until = until; s.sequential() {
		s.input.until = math.MaxInt64
	}
}

// read fills as much as the text has from an offset on. Sequential content cannot go back.
func (s *stream) read(ctx context.Context, r *source.Reader, into []byte, offset int64) (filled int, err error) {
	s.input.ctx, s.input.reader = ctx, r
	defer func() { s.input.ctx, s.input.reader = nil, nil }()
	if !s.sequential() {
		s.input.at = offset
		filled, _ = s.input.Read(into)
		return filled, s.input.err
	}
	if s.text == nil {
		err = s.start()
	}
	for err == nil && filled < len(into) {
		wanted, skipping := into[filled:], s.at < offset
		if skipping {
			wanted = wanted[:min(int64(len(wanted)), offset-s.at)]
		}
		var n int
		n, err = s.text.Read(wanted[:min(len(wanted), inputBuffer)])
		if s.at += int64(n); !skipping {
			filled += n
		}
		if s.compression != "" && s.at > s.limit {
			return 0, fmt.Errorf("it decompresses to more than the limit of %s; decompress it first", memory.Size(s.limit))
		}
		if err := pace.Check(ctx); err != nil {
			return 0, err
		}
	}
	return filled, s.explain(err)
}

func (s *stream) explain(err error) error {
	switch {
	case s.input.err != nil:
		return s.input.err
	case err == nil || errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is cut short; the file may still be being written or copied", s.compression)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("its Zstandard window is over the limit of %s; decompress it first", memory.Size(largestWindow))
	}
	return fmt.Errorf("the %s data is damaged: %w", s.compression, err)
}
