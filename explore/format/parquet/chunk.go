package parquet

import (
	"fmt"
	"strconv"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
)

type encoding int

const (
	plain                encoding = 0
	plainDictionary      encoding = 2
	rle                  encoding = 3
	bitPacked            encoding = 4
	deltaBinaryPacked    encoding = 5
	deltaLengthByteArray encoding = 6
	deltaByteArray       encoding = 7
	rleDictionary        encoding = 8
	byteStreamSplit      encoding = 9
	adaptiveFloat        encoding = 10
)

var encodingNames = []string{
	"PLAIN", "GROUP_VAR_INT", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
	"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP",
}

func (e encoding) String() string { return nameOf(encodingNames, int(e)) }
func (e encoding) coded() bool    { return e == plainDictionary || e == rleDictionary }

func nameOf(names []string, number int) string {
	if number >= 0 && number < len(names) {
		return names[number]
	}
	return "number " + strconv.Itoa(number)
}

// extent is where an index or filter lies. An offset of 0 means that there is none.
type extent struct{ offset, length int64 }

// chunk is the footer's entry for one leaf column of one row group.
type chunk struct {
	leaf         *leaf
	group        int
	rows, values int64
	codec        codec

	dataOffset, dictionaryOffset     int64
	compressedSize, uncompressedSize int64
	byteArraySize                    int64
	offsetIndex, columnIndex, bloom  extent
	statistics                       statistics
	// listed is what the list of encodings names, and counted what the counts of data pages do.
	listed, counted encodingSet
	encodings       uint64 // a bit for each that is listed
	dataPages       int64  // 0 if not stated
	codedPages      int64  // of those; writers put them first

	physical physical
	parsed   bool
	external []byte // the name of another file that holds the pages
}

type encodingSet struct{ coded, levels, other bool }

func (s *encodingSet) add(e encoding) {
	switch {
	case e.coded():
		s.coded = true
	case e == rle || e == bitPacked:
		s.levels = true
	default:
		s.other = true
	}
}

func (f *file) chunk(group int, l *leaf) chunk {
	c := chunk{leaf: l, group: group, rows: f.groups[group].rows}
	c.statistics.nulls, c.statistics.nans = expr.Unknown, expr.Unknown
	t := thrift{data: f.footer, at: int(f.entries[group*len(f.leaves)+l.index])}
	for s := t.fields(); s.next(); {
		switch s.id {
		case 1:
			c.external = s.binary()
		case 3:
			c.parseMetadata(s.fields())
		case 4:
			c.offsetIndex.offset = s.int()
		case 5:
			c.offsetIndex.length = s.int()
		case 6:
			c.columnIndex.offset = s.int()
		case 7:
			c.columnIndex.length = s.int()
		}
	}
	c.parsed = c.parsed && t.fault == noFault
	return c
}

func (c *chunk) parseMetadata(f fields) {
	for f.next() {
		switch f.id {
		case 1:
			c.physical, c.parsed = physical(f.int32()), true
		case 2:
			for range f.list(thriftInt32) {
				e := encoding(f.t.int())
				c.listed.add(e)
				c.encodings |= 1 << uint(e)
			}
		case 4:
			c.codec = codec(f.int32())
		case 5:
			c.values = f.int()
		case 6:
			c.uncompressedSize = f.int()
		case 7:
			c.compressedSize = f.int()
		case 9:
			c.dataOffset = f.int()
		case 11:
			c.dictionaryOffset = f.int()
		case 12:
			c.statistics.parse(f.fields())
		case 13:
			for range f.list(thriftStruct) {
				c.parsePageCount(f.t.fields())
			}
		case 14:
			c.bloom.offset = f.int()
		case 15:
			c.bloom.length = f.int()
		case 16:
			for sizes := f.fields(); sizes.next(); {
				if sizes.id == 1 {
					c.byteArraySize = sizes.int()
				}
			}
		}
	}
}

func (c *chunk) parsePageCount(f fields) {
	var kind, used, count int
	for f.next() {
		switch f.id {
		case 1:
			kind = f.int32()
		case 2:
			used = f.int32()
		case 3:
			count = f.int32()
		}
	}
	if count != 0 && (kind == dataPage || kind == dataPageV2) {
		c.counted.add(encoding(used))
		if c.dataPages += int64(count); encoding(used).coded() {
			c.codedPages += int64(count)
		}
	}
}

// dictionaryOnly reports whether the footer proves that every data page is dictionary-coded.
func (c *chunk) dictionaryOnly() bool {
	if c.counted != (encodingSet{}) {
		return c.counted == encodingSet{coded: true}
	}
	// A listed PLAIN may be the dictionary page's or a data page's. RLE can hold values only if they are booleans.
	return c.listed.coded && !c.listed.other && c.leaf.physical != boolean
}

// dictionaryAt is where the dictionary page is, if there is one. Writers that
// leave its offset out, or write 0, point the data offset at it.
func (c *chunk) dictionaryAt() int64 {
	if c.dictionaryOffset > 0 {
		return c.dictionaryOffset
	}
	return c.dataOffset
}

func (c *chunk) bytes() source.ByteRange {
	start := c.dictionaryAt()
	if c.dataOffset > 0 {
		start = min(start, c.dataOffset)
	}
	return source.ByteRange{Start: start, End: start + c.compressedSize}
}

func (c *chunk) intact() bool { return c.parsed && c.physical == c.leaf.physical }

// check fails if the chunk's pages cannot be read.
func (c *chunk) check(r *source.Reader) error {
	switch {
	case !c.intact():
		return damaged("its entry in the footer does not match the schema")
	case len(c.external) > 0:
		return fmt.Errorf("its data is in another file, %q; open that one", c.external)
	case c.codec < 0 || int(c.codec) >= len(codecNames):
		return fmt.Errorf("compression codec %v is not supported", c.codec)
	}
	return r.CheckRange(c.bytes().Start, c.compressedSize)
}

// explain says where an error arose.
func (c *chunk) explain(err error) error {
	if err == nil {
		return nil
	}
	return columnError(c.leaf.path, c.group, err)
}
