// Package zipfile lists and reads the members of a zip, for zipped tables and for workbooks.
package zipfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

const (
	// LargestInflated is the limit on one member once it is decompressed.
	LargestInflated = 4 << 30
	// largestDirectory is enough for about 200,000 members.
	largestDirectory = 32 << 20
	// listedPerByte is more than what a byte of the directory turns into.
	listedPerByte = 8

	headerSize = 30
	encrypted  = 1
)

// Member is a file in a zip.
type Member struct {
	Path     string
	Modified time.Time
	Place
}

// Place is all that reading a member takes.
type Place struct {
	Header, Packed, Size int64
	Method, Flags        uint16
	CRC                  uint32
}

// directory serves archive/zip's many small reads from a few large ones.
type directory struct {
	ctx    context.Context
	reader *source.Reader
	stream *source.Stream
	read   int64
	err    error
	// Once listed is set, it only notes where it is asked to read. The library has no other way to tell where a member's header is.
	listed bool
	asked  int64
}

var errLongDirectory = fmt.Errorf("its list of files is over the limit of %s; unzip it first", memory.Size(largestDirectory))

// statesTooMany finds the end record of a zip64 that counts more members than a list within the limit has. The library would allocate for them.
func statesTooMany(record []byte) bool {
	const magic, size, countAt, smallestEntry = "PK\x06\x06", 56, 32, 46
	return len(record) == size && bytes.HasPrefix(record, []byte(magic)) && binary.LittleEndian.Uint64(record[countAt:]) > largestDirectory/smallestEntry
}

func (d *directory) ReadAt(into []byte, offset int64) (n int, err error) {
	if d.asked = offset; d.listed || offset < 0 || offset >= d.reader.Size {
		return 0, io.EOF
	}
	n = int(min(int64(len(into)), d.reader.Size-offset))
	if d.read+int64(n) > largestDirectory {
		d.err = errLongDirectory
	} else if d.err = d.reader.Memory.Reserve(int64(n) * listedPerByte); d.err == nil {
		var data []byte
		data, d.err = d.stream.Bytes(d.ctx, offset, n)
		d.read += int64(n)
		if copy(into, data); d.err == nil && statesTooMany(into[:n]) {
			d.err = errLongDirectory
		}
	}
	if d.err == nil {
		d.err = pace.Check(d.ctx)
	}
	if d.err != nil {
		return 0, d.err
	}
	if n < len(into) {
		err = io.EOF
	}
	return n, err
}

// List returns the files, not the folders. No path leads out of the zip.
func List(ctx context.Context, r *source.Reader) ([]Member, error) {
	d := &directory{ctx: ctx, reader: r, stream: r.Stream([]source.ByteRange{{End: r.Size}})}
	defer d.stream.Close()
	archive, err := zip.NewReader(d, r.Size)
	defer r.Memory.Release(d.read * listedPerByte)
	if d.listed = true; d.err != nil {
		return nil, d.err
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("not a complete zip file (it has no list of files); it may still be being written or copied")
	}
	var members []Member
	for _, f := range archive.File {
		// Windows has written backslashes.
		if name := strings.ReplaceAll(f.Name, `\`, "/"); !strings.HasSuffix(name, "/") {
			if f.CompressedSize64 > math.MaxInt64 || f.UncompressedSize64 > math.MaxInt64 {
				return nil, errDamaged
			}
			_, _ = f.DataOffset()
			place := Place{d.asked, int64(f.CompressedSize64), int64(f.UncompressedSize64), f.Method, f.Flags, f.CRC32}
			members = append(members, Member{path.Clean("/" + name)[1:], f.Modified, place})
		}
	}
	return members, nil
}

// IsStored reports whether the member's bytes lie in the zip as they are.
func (p Place) IsStored() bool { return p.Method == zip.Store }

// Start returns where the member's packed bytes are, or why they cannot be read.
func (p Place) Start(ctx context.Context, r *source.Reader) (int64, error) {
	switch {
	case p.Flags&encrypted != 0:
		return 0, errors.New("it is encrypted, which is not supported; unzip it first")
	case p.Method != zip.Store && p.Method != zip.Deflate:
		return 0, fmt.Errorf("it is compressed by zip method %d, and only Deflate is supported; unzip it first", p.Method)
	case p.Size > LargestInflated && !p.IsStored():
		return 0, fmt.Errorf("it decompresses to more than the limit of %s", memory.Size(LargestInflated))
	}
	header := make([]byte, headerSize)
	if err := r.ReadAt(ctx, header, p.Header); err != nil {
		return 0, err
	}
	if !strings.HasPrefix(string(header), filetype.ZipMagic) || p.IsStored() && p.Size != p.Packed {
		return 0, errDamaged
	}
	start := p.Header + headerSize + int64(binary.LittleEndian.Uint16(header[26:])) + int64(binary.LittleEndian.Uint16(header[28:]))
	return start, r.CheckRange(start, p.Packed)
}

var errDamaged = errors.New("damaged: its bytes are not what the zip's list of files says")

// Open returns the member's content, which ends in an error unless it has the stated size and checksum.
func (p Place) Open(ctx context.Context, r *source.Reader) (io.Reader, error) {
	start, err := p.Start(ctx, r)
	if err != nil {
		return nil, err
	}
	c := &content{Place: p, packed: packed{ctx: ctx, reader: r, at: start, end: start + p.Packed}}
	if c.plain = bufio.NewReaderSize(&c.packed, int(min(p.Packed, 512<<10))); !p.IsStored() {
		c.plain = flate.NewReader(c.plain)
	}
	return c, nil
}

type packed struct {
	ctx     context.Context
	reader  *source.Reader
	at, end int64
	err     error
}

func (p *packed) Read(into []byte) (int, error) {
	if p.at == p.end {
		return 0, io.EOF
	}
	into = into[:min(int64(len(into)), p.end-p.at)]
	if p.err = p.reader.ReadAt(p.ctx, into, p.at); p.err != nil {
		return 0, p.err
	}
	p.at += int64(len(into))
	return len(into), nil
}

type content struct {
	Place
	packed packed
	plain  io.Reader
	read   int64
	sum    uint32
}

func (c *content) Read(into []byte) (int, error) {
	n, err := c.plain.Read(into)
	c.read, c.sum = c.read+int64(n), crc32.Update(c.sum, crc32.IEEETable, into[:n])
	switch ended := errors.Is(err, io.EOF); {
	case c.packed.err != nil:
		return 0, c.packed.err
	case err != nil && !ended, c.read > c.Size, ended && c.read < c.Size, c.read == c.Size && c.sum != c.CRC:
		return 0, errDamaged
	case ended:
		return n, io.EOF
	}
	return n, pace.Check(c.packed.ctx)
}
