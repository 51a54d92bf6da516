package parquet

import (
	"context"
	"fmt"
	"hash/crc32"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
)

// Page types.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// page is a page's header and place.
type page struct {
	offset, body, end int64

	kind             int
	uncompressedSize int
	checksum         uint32
	hasChecksum      bool

	values   int // NULLs and empty lists included
	encoding encoding
	// Version 1 compresses levels with the values, each kind after its length.
	repEncoding, defEncoding encoding
	// Version 2 has them first, uncompressed.
	repSize, defSize int
	plainBody        bool
}

// Statistics can make a header long, but not this long.
const maxHeaderSize = 64 << 20

// readHeader reads the header at offset.
func (p *page) readHeader(ctx context.Context, r *source.Reader, stream *source.Stream, offset int64) error {
	// No header is shorter than this, and the stream gives all that it has at hand.
	for need := 8; ; {
		data, err := stream.Bytes(ctx, offset, need)
		if err != nil {
			return err
		}
		t := thrift{data: data}
		size, complete := p.parse(&t)
		if t.fault == cutShort && offset+int64(len(data)) < r.Size {
			if len(data) >= maxHeaderSize {
				return fmt.Errorf("the page header at offset %d is over the limit of %s", offset, memory.Size(maxHeaderSize))
			}
			need = int(min(int64(max(256, 4*len(data))), maxHeaderSize, r.Size-offset))
			continue
		}
		if t.fault != noFault || !complete || min(size, p.uncompressedSize, p.values, p.repSize, p.defSize) < 0 {
			return damaged("the page header at offset %d cannot be parsed", offset)
		}
		p.offset, p.body = offset, offset+int64(t.at)
		p.end = p.body + int64(size)
		return r.CheckRange(p.body, int64(size))
	}
}

// parse returns the stored size of the body, and whether the header has the part that its type needs.
func (p *page) parse(t *thrift) (size int, complete bool) {
	*p = page{kind: -1}
	size = -1
	described := -1
	for f := t.fields(); f.next(); {
		switch f.id {
		case 1:
			p.kind = f.int32()
		case 2:
			p.uncompressedSize = f.int32()
		case 3:
			size = f.int32()
		case 4:
			p.checksum, p.hasChecksum = uint32(f.int()), true
		case 5:
			described = dataPage
			p.parseV1(f.fields())
		case 7:
			described = dictionaryPage
			p.parseV1(f.fields())
		case 8:
			described = dataPageV2
			p.parseV2(f.fields())
		}
	}
	return size, p.kind >= 0 && (p.kind == described || described < 0 && !p.isData() && p.kind != dictionaryPage)
}

// parseV1 also reads a dictionary page's header, which starts the same way.
func (p *page) parseV1(f fields) {
	for f.next() {
		switch f.id {
		case 1:
			p.values = f.int32()
		case 2:
			p.encoding = encoding(f.int32())
		case 3:
			p.defEncoding = encoding(f.int32())
		case 4:
			p.repEncoding = encoding(f.int32())
		}
	}
}

func (p *page) parseV2(f fields) {
	for f.next() {
		switch f.id {
		case 1:
			p.values = f.int32()
		case 4:
			p.encoding = encoding(f.int32())
		case 5:
			p.defSize = f.int32()
		case 6:
			p.repSize = f.int32()
		case 7:
			p.plainBody = !f.bool()
		}
	}
}

func (p *page) isData() bool { return p.kind == dataPage || p.kind == dataPageV2 }

// readBody returns the page's bytes as stored, which are good until the stream is next used.
func (p *page) readBody(ctx context.Context, stream *source.Stream) ([]byte, error) {
	size := int(p.end - p.body)
	if err := filelimit.CheckSize("a page", int64(max(size, p.uncompressedSize)), filelimit.Page); err != nil {
		return nil, err
	}
	body, err := stream.Bytes(ctx, p.body, size)
	if err != nil {
		return nil, err
	}
	body = body[:size]
	if p.hasChecksum && crc32.ChecksumIEEE(body) != p.checksum {
		return nil, damaged("the page at offset %d fails its checksum", p.offset)
	}
	return body, nil
}
