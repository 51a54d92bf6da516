package variant

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"lakeglass/explore/internal/text/spell"
	"lakeglass/explore/internal/vector"
)

// maxDepth keeps recursion within a small stack.
const maxDepth = 1000

// A key is stored once and printed for each use. These bound all the keys in one variant's text.
const keyBytes, keyBytesPerByte = 8 << 20, 64

var errLongKeys = fmt.Errorf("a variant repeats keys for more than the limit of %d MiB and %d times its own size", keyBytes>>20, keyBytesPerByte)

// AppendJSON appends a variant as compact JSON, each primitive spelled as a
// column of its type would be. After an error, dst is returned as it was given.
func AppendJSON(dst, variant []byte) ([]byte, error) {
	names, err := readMetadata(variant)
	if err != nil {
		return dst, err
	}
	value, err := firstValue(variant[names.size:])
	if err != nil {
		return dst, err
	}
	p := printer{names: names, out: dst, unread: len(value), keyRoom: keyBytes + keyBytesPerByte*len(variant)}
	if err := p.value(value, 0); err != nil {
		return dst, err
	}
	return p.out, nil
}

type printer struct {
	names metadata
	out   []byte
	// unread falls below zero only if members share bytes, by which a few
	// hundred bytes could spell terabytes of text.
	unread  int
	keyRoom int
}

// value prints the bytes that firstValue returned.
func (p *printer) value(data []byte, depth int) error {
	if p.unread < 0 {
		return errors.New("damaged variant: its values overlap")
	}
	switch data[0] & 3 {
	case basicPrimitive:
		p.unread -= len(data)
		return p.primitive(data[0]>>2, data[1:])
	case basicShortString:
		p.unread -= len(data)
		p.out = spell.JSONString(p.out, data[1:])
		return nil
	default:
		return p.container(data, depth)
	}
}

func (p *printer) container(data []byte, depth int) error {
	if depth == maxDepth {
		return fmt.Errorf("a variant nests more than %d levels deep", maxDepth)
	}
	c, err := readContainer(data)
	if err != nil {
		return err
	}
	p.unread -= c.headerSize
	isObject, brackets := data[0]&3 == basicObject, "[]"
	if isObject {
		brackets = "{}"
	}
	p.out = append(p.out, brackets[0])
	for i := range c.count {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		if isObject {
			name, err := p.names.name(c.ids.at(i))
			if err != nil {
				return err
			}
			if p.keyRoom -= len(name); p.keyRoom < 0 {
				return errLongKeys
			}
			p.out = append(spell.JSONString(p.out, name), ':')
		}
		item, err := c.item(i)
		if err != nil {
			return err
		}
		if err := p.value(item, depth+1); err != nil {
			return err
		}
	}
	p.out = append(p.out, brackets[1])
	return nil
}

func (p *printer) primitive(kind byte, data []byte) error {
	switch kind {
	case typeNull:
		p.out = append(p.out, "null"...)
	case typeTrue, typeFalse:
		p.out = strconv.AppendBool(p.out, kind == typeTrue)
	case typeInt8, typeInt16, typeInt32, typeInt64:
		p.out = strconv.AppendInt(p.out, signed(data), 10)
	case typeFloat:
		p.out = spell.JSONFloat(p.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 32)
	case typeDouble:
		p.out = spell.JSONFloat(p.out, math.Float64frombits(binary.LittleEndian.Uint64(data)), 64)
	case typeDecimal4, typeDecimal8, typeDecimal16:
		unscaled, scale, err := readDecimal(data)
		if err != nil {
			return err
		}
		p.out = spell.Decimal(p.out, unscaled, scale)
	case typeString:
		p.out = spell.JSONString(p.out, data[4:])
	case typeTime:
		if err := checkTime(data); err != nil {
			return err
		}
		fallthrough
	default:
		p.out = append(appendUnquoted(append(p.out, '"'), kind, data), '"')
	}
	return nil
}

func checkTime(data []byte) error {
	if micros := signed(data); micros*1000/1000 != micros {
		return fmt.Errorf("damaged variant: %d microseconds is not a time of day", micros)
	}
	return nil
}

func readDecimal(data []byte) (unscaled vector.Int128, scale int, err error) {
	if scale, data = int(data[0]), data[1:]; scale > 38 {
		return unscaled, 0, fmt.Errorf("damaged variant: a decimal has scale %d, and the limit is 38", scale)
	}
	if len(data) == 16 {
		return vector.Int128{Lo: binary.LittleEndian.Uint64(data), Hi: signed(data[8:])}, scale, nil
	}
	return vector.Int128From(signed(data)), scale, nil
}

// appendUnquoted spells the types that JSON holds as strings and that need no escapes.
func appendUnquoted(dst []byte, kind byte, data []byte) []byte {
	switch kind {
	case typeBinary:
		return spell.Hex(dst, data[4:])
	case typeUUID:
		return spell.UUID(dst, (*[16]byte)(data))
	case typeDate:
		return spell.Date(dst, signed(data))
	case typeTime:
		return spell.Time(dst, signed(data)*1000)
	case typeInstantMicros, typeLocalMicros:
		return spell.Timestamp(dst, signed(data), vector.Micros, kind == typeInstantMicros)
	default:
		return spell.Timestamp(dst, signed(data), vector.Nanos, kind == typeInstantNanos)
	}
}

// signed reads a little-endian two's complement integer of one to eight bytes.
func signed(data []byte) int64 {
	n := int64(int8(data[len(data)-1]))
	for i := len(data) - 2; i >= 0; i-- {
		n = n<<8 | int64(data[i])
	}
	return n
}
