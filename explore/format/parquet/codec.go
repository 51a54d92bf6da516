package parquet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/dsnet/compress/brotli"
	"github.com/pierrec/lz4/v4"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/zstd"
)

type codec int

const (
	uncompressed codec = iota
	snappyCodec
	gzipCodec
	lzoCodec
	brotliCodec
	lz4Codec
	zstdCodec
	lz4RawCodec
)

var codecNames = []string{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"}

func (c codec) String() string { return nameOf(codecNames, int(c)) }

// mayHold reports whether src could stand for size bytes, so that a false size is caught before it is allocated.
func (c codec) mayHold(src []byte, size int, account *memory.Account) bool {
	// These are more than the codecs can achieve.
	const snappyRatio, lzRatio, gzipRatio = 32, 256, 2048
	switch c {
	case snappyCodec:
		return size/snappyRatio <= len(src)
	case zstdCodec:
		return zstd.MayHold(src, size)
	case gzipCodec:
		return size/gzipRatio <= len(src) && filelimit.Yields(int64(size), account, func() (io.Reader, error) { return gzip.NewReader(bytes.NewReader(src)) })
	case brotliCodec:
		return filelimit.Yields(int64(size), account, func() (io.Reader, error) { return brotli.NewReader(bytes.NewReader(src), nil) })
	}
	return size/lzRatio <= len(src)
}

// decompress returns the size bytes that src stands for, using *buffer unless they are src itself.
func (c codec) decompress(b *buffers, buffer *[]byte, src []byte, size int) ([]byte, error) {
	if c == uncompressed {
		return src, nil
	}
	if size == 0 {
		return nil, nil
	}
	if size < 0 || !c.mayHold(src, size, b.account) {
		return nil, damaged("a %v page of %d bytes is said to hold %d", c, len(src), size)
	}
	dst, err := b.resize(buffer, size+zstd.Slack)
	if err != nil {
		return nil, err
	}
	if dst = dst[:size]; !c.fill(dst, src) {
		return nil, damaged("a %v page cannot be decompressed", c)
	}
	return dst, nil
}

// fill reports whether src decompresses to exactly the length of dst, which has zstd.Slack spare capacity.
func (c codec) fill(dst, src []byte) bool {
	switch c {
	case snappyCodec:
		return kernel.Unsnappy(dst, src)
	case gzipCodec:
		return fillGzip(dst, src)
	case brotliCodec:
		return fillBrotli(dst, src)
	case zstdCodec:
		return zstd.Decode(dst, src)
	case lzoCodec:
		return fillHadoop(dst, src, decodeLZO) || decodeLZO(dst, src) == len(dst)
	case lz4Codec:
		// Writers never agreed on whether this codec has framing.
		return fillHadoop(dst, src, decodeLZ4) || decodeLZ4(dst, src) == len(dst)
	}
	return decodeLZ4(dst, src) == len(dst)
}

// fillHadoop reads Hadoop's framing: each frame is its decompressed size and
// then one or more blocks, each after its compressed size. The block decoder
// returns how much it wrote, or -1.
func fillHadoop(dst, src []byte, decode func(dst, src []byte) int) bool {
	cutSize := func() int {
		if len(src) < 4 {
			return -1
		}
		size := int(binary.BigEndian.Uint32(src))
		src = src[4:]
		return size
	}
	for len(src) > 0 {
		frame := cutSize()
		if frame < 0 || frame > len(dst) {
			return false
		}
		for frame > 0 {
			block := cutSize()
			if block < 0 || block > len(src) {
				return false
			}
			n := decode(dst[:frame], src[:block])
			if n < 0 {
				return false
			}
			dst, src, frame = dst[n:], src[block:], frame-n
		}
	}
	return len(dst) == 0
}

func decodeLZ4(dst, src []byte) int {
	n, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		return -1
	}
	return n
}

var gzipReaders, brotliReaders sync.Pool

type gzipReader struct {
	gzip.Reader
	src bytes.Reader
}

func fillGzip(dst, src []byte) bool {
	r, pooled := gzipReaders.Get().(*gzipReader)
	if !pooled {
		r = new(gzipReader)
	}
	defer gzipReaders.Put(r)
	defer r.src.Reset(nil)
	r.src.Reset(src)
	return r.Reset(&r.src) == nil && fillFrom(dst, r)
}

// brotliReader uses a library that only decodes. The better-known one imports
// net/http, which would be a third of the first load.
type brotliReader struct {
	brotli.Reader
	src      bytes.Reader
	buffered bufio.Reader
}

func fillBrotli(dst, src []byte) bool {
	r, pooled := brotliReaders.Get().(*brotliReader)
	if !pooled {
		r = new(brotliReader)
	}
	defer brotliReaders.Put(r)
	defer r.src.Reset(nil)
	r.src.Reset(src)
	r.buffered.Reset(&r.src)
	return r.Reset(&r.buffered) == nil && fillFrom(dst, r)
}

// fillFrom also reads the end of the stream, which is where checksums are verified.
func fillFrom(dst []byte, r io.Reader) bool {
	if _, err := io.ReadFull(r, dst); err != nil {
		return false
	}
	_, err := io.ReadFull(r, dst[len(dst):len(dst)+1])
	return errors.Is(err, io.EOF)
}
