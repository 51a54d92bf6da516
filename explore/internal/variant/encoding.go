// Package variant reads and writes Parquet's Variant binary encoding, and rebuilds it from shredded columns.
//
// In a vector, a variant is its metadata followed at once by its value.
package variant

import (
	"errors"
	"fmt"
)

// Basic types: the low two bits of a value's first byte.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// Primitive types: the other six bits.
const (
	typeNull = iota
	typeTrue
	typeFalse
	typeInt8
	typeInt16
	typeInt32
	typeInt64
	typeDouble
	typeDecimal4
	typeDecimal8
	typeDecimal16
	typeDate
	typeInstantMicros
	typeLocalMicros
	typeFloat
	typeBinary
	typeString
	typeTime
	typeInstantNanos
	typeLocalNanos
	typeUUID
)

// fixedSizes counts the bytes after the first; for binary and string, those of the length.
var fixedSizes = [...]int{
	typeInt8: 1, typeInt16: 2, typeInt32: 4, typeInt64: 8, typeFloat: 4, typeDouble: 8,
	typeDecimal4: 5, typeDecimal8: 9, typeDecimal16: 17, typeBinary: 4, typeString: 4, typeUUID: 16,
	typeDate: 4, typeTime: 8, typeInstantMicros: 8, typeLocalMicros: 8, typeInstantNanos: 8, typeLocalNanos: 8,
}

var (
	errMetadataCutShort = errors.New("damaged variant: its metadata ends too soon")
	errValueCutShort    = errors.New("damaged variant: its value ends too soon")
)

// unsigned reads up to four bytes. Go's int has 64 bits in WebAssembly too, so sums of these cannot overflow.
func unsigned(data []byte) int {
	n := 0
	for i, b := range data {
		n |= int(b) << (8 * i)
	}
	return n
}

func appendUnsigned(dst []byte, n, width int) []byte {
	for i := range width {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

// widthOf is the number of bytes that an offset or id of this size needs.
func widthOf(n int) int {
	width := 1
	for ; n > 0xff; n >>= 8 {
		width++
	}
	return width
}

// numbers is a run of unsigned integers of one width.
type numbers struct {
	data  []byte
	width int
}

func (n numbers) at(i int) int { return unsigned(n.data[i*n.width : (i+1)*n.width]) }

// metadata is the dictionary of field names.
type metadata struct {
	count   int
	offsets numbers
	names   []byte
	size    int // of the whole encoding
}

// readMetadata reads the metadata at the start of data.
func readMetadata(data []byte) (metadata, error) {
	if len(data) == 0 {
		return metadata{}, errMetadataCutShort
	}
	if version := data[0] & 15; version != 1 {
		return metadata{}, fmt.Errorf("variant version %d is not supported", version)
	}
	width := int(data[0]>>6) + 1
	if len(data) < 1+width {
		return metadata{}, errMetadataCutShort
	}
	m := metadata{count: unsigned(data[1 : 1+width])}
	namesAt := 1 + width*(m.count+2)
	if len(data) < namesAt {
		return metadata{}, errMetadataCutShort
	}
	m.offsets = numbers{data[1+width : namesAt], width}
	if m.size = namesAt + m.offsets.at(m.count); len(data) < m.size {
		return metadata{}, errMetadataCutShort
	}
	m.names = data[namesAt:m.size]
	return m, nil
}

func (m *metadata) name(id int) ([]byte, error) {
	if id >= m.count {
		return nil, fmt.Errorf("damaged variant: field id %d is not among its %d names", id, m.count)
	}
	start, end := m.offsets.at(id), m.offsets.at(id+1)
	if start > end || end > len(m.names) {
		return nil, errors.New("damaged variant: a field name lies outside its metadata")
	}
	return m.names[start:end], nil
}

// container is an object or an array.
type container struct {
	count        int
	ids, offsets numbers
	values       []byte
	headerSize   int
}

// readContainer reads the object or array at the start of data, which is not empty.
func readContainer(data []byte) (container, error) {
	header := int(data[0] >> 2)
	offsetWidth, idWidth, large := header&3+1, 0, header>>2&1
	if data[0]&3 == basicObject {
		idWidth, large = header>>2&3+1, header>>4&1
	}
	idsAt := 2 + 3*large
	if len(data) < idsAt {
		return container{}, errValueCutShort
	}
	c := container{count: unsigned(data[1:idsAt])}
	offsetsAt := idsAt + c.count*idWidth
	if c.headerSize = offsetsAt + (c.count+1)*offsetWidth; len(data) < c.headerSize {
		return container{}, errValueCutShort
	}
	c.ids, c.offsets = numbers{data[idsAt:offsetsAt], idWidth}, numbers{data[offsetsAt:c.headerSize], offsetWidth}
	end := c.headerSize + c.offsets.at(c.count)
	if len(data) < end {
		return container{}, errValueCutShort
	}
	c.values = data[c.headerSize:end]
	return c, nil
}

// item returns exactly the bytes of one member. An object's values lie in any
// order, so the next offset does not say where one ends.
func (c *container) item(i int) ([]byte, error) {
	return firstValue(c.values[min(c.offsets.at(i), len(c.values)):])
}

// firstValue returns exactly the bytes of the value at the start of data.
func firstValue(data []byte) ([]byte, error) {
	if len(data) == 0 {
		return nil, errValueCutShort
	}
	size, header := 1, int(data[0]>>2)
	switch data[0] & 3 {
	case basicShortString:
		size += header
	case basicPrimitive:
		if header >= len(fixedSizes) {
			return nil, fmt.Errorf("variant type %d is not supported", header)
		}
		size += fixedSizes[header]
		if (header == typeBinary || header == typeString) && len(data) >= size {
			size += unsigned(data[1:size])
		}
	default:
		c, err := readContainer(data)
		if err != nil {
			return nil, err
		}
		size = c.headerSize + len(c.values)
	}
	if len(data) < size {
		return nil, errValueCutShort
	}
	return data[:size], nil
}

// Split returns the metadata and the value of a variant.
func Split(variant []byte) (metadata, value []byte, err error) {
	m, err := readMetadata(variant)
	return variant[:m.size], variant[m.size:], err
}
