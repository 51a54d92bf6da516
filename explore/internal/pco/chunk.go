// Package pco decodes the wrapped form of the Pcodec format, versions 1 to 4.
//
// A number is made of one or two unsigned latent variables, as its chunk's mode
// says. Each may be delta-coded, and is stored as a tANS-coded bin and an offset in it.
package pco

import (
	"errors"
	"fmt"
)

// Kind says how the bits of a number are meant.
type Kind uint8

const (
	Unsigned Kind = iota
	Signed
	Float
)

type mode uint8

const (
	classic    mode = iota // the primary variable
	intMult                // primary × base + secondary
	floatMult              // primary × base, moved by secondary units in the last place
	floatQuant             // primary holds the high bits, secondary the low ones
	dictionary             // primary is an index
)

const newestVersion = 4

var (
	errChunk = errors.New("damaged Pco chunk metadata")
	errPage  = errors.New("damaged Pco page")
)

// Chunk holds what the pages of one chunk share. It never changes.
type Chunk struct {
	bits uint
	kind Kind

	mode    mode
	base    uint64 // the factor, or how many bits are low
	entries []byte

	delta delta
	// lookbacks and secondary are nil unless the delta coding or the mode has them.
	lookbacks, primary, secondary *variable
}

// NewChunk reads a chunk's metadata, given the header of its file and the size
// of a number in bytes. The chunk keeps referring to meta.
func NewChunk(header, meta []byte, width int, kind Kind) (*Chunk, error) {
	if width != 2 && width != 4 && width != 8 && (width != 1 || kind == Float) {
		return nil, fmt.Errorf("no Pco number of this kind has %d bytes", width)
	}
	if len(header) == 0 {
		return nil, errors.New("the Pco header is empty")
	}
	version := header[0]
	if version == 0 || version > newestVersion {
		return nil, fmt.Errorf("version %d of the Pco format is not supported", version)
	}

	c, r := &Chunk{bits: 8 * uint(width), kind: kind}, &bitReader{data: meta}
	if err := c.readMode(r); err != nil {
		return nil, err
	}
	if err := c.delta.read(r, version); err != nil {
		return nil, err
	}
	var err error
	next := func(bits uint) (v *variable) {
		if err == nil {
			v, err = readVariable(r, bits)
		}
		return v
	}
	if c.delta.kind == lookback {
		c.lookbacks = next(32)
	}
	switch c.mode {
	case classic:
		c.primary = next(c.bits)
	case dictionary:
		c.primary = next(32)
	default:
		c.primary = next(c.bits)
		c.secondary = next(c.bits)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Chunk) readMode(r *bitReader) error {
	valid := true
	switch c.mode = mode(r.read(4)); c.mode {
	case classic:
	case intMult:
		c.base = r.read(c.bits)
		valid = c.kind != Float
	case floatMult:
		c.base = unorderFloat(r.read(c.bits), c.bits)
		valid = c.kind == Float
	case floatQuant:
		c.base = r.read(8)
		valid = c.kind == Float && c.base > 0 && c.base <= uint64(fractionBits(c.bits))
	case dictionary:
		count := int(r.read(25))
		r.align()
		if valid = r.holds(count, c.bits); valid {
			c.entries = r.rest()[:count*int(c.bits/8)]
			r.bit += uint(count) * c.bits
		}
	default:
		return fmt.Errorf("mode %d of the Pco format is not supported", c.mode)
	}
	if !valid {
		return errChunk
	}
	return nil
}
