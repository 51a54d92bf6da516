package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/alp"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// fixedDecoder reads stored values of one width.
type fixedDecoder interface {
	// decode fills dst, which is as long as a whole number of values.
	decode(dst []byte) error
	skip(n int) error
}

// bytesDecoder reads byte arrays.
type bytesDecoder interface {
	// decode appends n values to the Data and Offsets of dst.
	decode(b *buffers, dst *vector.Vector, n int) error
	skip(b *buffers, n int) error
}

// valueReader reads the values of a page that is not dictionary-coded. NULLs are not among them.
type valueReader struct {
	leaf    *leaf
	buffers *buffers

	// With neither decoder, the values lie in flat as they are stored.
	fixed fixedDecoder
	bytes bytesDecoder
	flat  []byte

	booleans   booleanDecoder
	split      splitDecoder
	plainBytes plainBytesDecoder
	deltas     *deltaDecoders

	stored, view    vector.Vector // values that await conversion
	unpicked, whole []byte
}

// open starts on a page with at most limit values.
func (v *valueReader) open(e encoding, data []byte, limit int) error {
	l := v.leaf
	v.fixed, v.bytes, v.flat = nil, nil, nil
	switch {
	case e == plain && l.physical == boolean:
		v.booleans.resetPacked(data, 1, false)
		v.fixed = &v.booleans
	case e == plain && l.physical == byteArray:
		v.plainBytes.data, v.bytes = data, &v.plainBytes
	case e == plain:
		v.flat = data
	case e == rle && l.physical == boolean:
		runs, _, err := cutPrefixed(data)
		v.booleans.reset(runs, 1)
		v.fixed = &v.booleans
		return err
	case e == byteStreamSplit && l.width > 0 && l.physical != boolean:
		if len(data)%l.width != 0 {
			return errShortPage
		}
		v.split, v.fixed = splitDecoder{data: data, width: l.width}, &v.split
	case e == adaptiveFloat && (l.physical == floatType || l.physical == doubleType):
		return v.openALP(data, limit)
	default:
		return v.openDelta(e, data, limit)
	}
	return nil
}

func (v *valueReader) openDelta(e encoding, data []byte, limit int) error {
	if v.deltas == nil {
		v.deltas = new(deltaDecoders)
	}
	switch p := v.leaf.physical; {
	case e == deltaBinaryPacked && (p == int32Type || p == int64Type):
		v.fixed = &v.deltas.integers
		return v.deltas.integers.reset(data, v.leaf.width, limit)
	case e == deltaLengthByteArray && p >= byteArray:
		v.bytes = &v.deltas.suffixes
		return v.deltas.suffixes.reset(data, limit)
	case e == deltaByteArray && p >= byteArray:
		v.bytes = v.deltas
		return v.deltas.reset(data, limit)
	}
	return fmt.Errorf("encoding %v is not supported for %v values", e, v.leaf.physical)
}

var errALPHeader = damaged("an ALP page has an invalid header")

func (v *valueReader) openALP(data []byte, limit int) (err error) {
	// Each vector has an offset and a header of its own.
	const vectorLogAt, countAt, headerSize, largestVectorLog, smallestVector = 2, 3, 7, 15, 4 + 9
	if len(data) < headerSize {
		return errALPHeader
	}
	// The library allocates for as many values as the header states.
	count := int(binary.LittleEndian.Uint32(data[countAt:]))
	if count > limit || count>>min(data[vectorLogAt], largestVectorLog) > len(data)/smallestVector {
		return errALPHeader
	}
	if err := filelimit.CheckSize("a page", int64(count*v.leaf.width), filelimit.Page); err != nil {
		return err
	}
	if _, err = v.buffers.resize(&v.whole, count*v.leaf.width); err != nil {
		return err
	}
	if v.leaf.physical == floatType {
		var floats []float32
		floats, err = new(alp.Encoding).DecodeFloat(vector.View[float32](v.whole), data)
		v.flat = vector.BytesOf(floats)
	} else {
		var doubles []float64
		doubles, err = new(alp.Encoding).DecodeDouble(vector.View[float64](v.whole), data)
		v.flat = vector.BytesOf(doubles)
	}
	return err
}

func (v *valueReader) skip(n int) error {
	switch {
	case v.fixed != nil:
		return v.fixed.skip(n)
	case v.bytes != nil:
		return v.bytes.skip(v.buffers, n)
	}
	_, err := v.cutFlat(n)
	return err
}

func (v *valueReader) isFlat() bool { return v.fixed == nil && v.bytes == nil }

func (v *valueReader) cutFlat(n int) ([]byte, error) {
	size := n * v.leaf.width
	if size > len(v.flat) {
		return nil, errShortPage
	}
	values := v.flat[:size:size]
	v.flat = v.flat[size:]
	return values, nil
}

// read passes n values and appends them to dst, or only those in pick if that is not nil.
func (v *valueReader) read(dst *vector.Vector, n int, pick []int32) (err error) {
	l := v.leaf
	if l.convert == nil {
		return v.readStored(dst, n, pick)
	}
	if v.isFlat() && pick == nil {
		v.view.Len = n
		if v.view.Data, err = v.cutFlat(n); err != nil {
			return err
		}
		return l.appendConverted(v.buffers, dst, &v.view)
	}
	stored := v.stored.Reset(vector.Of(vector.Binary))
	if err := v.readStored(stored, n, pick); err != nil {
		return err
	}
	if v.bytes != nil && l.width > 0 {
		for i, offset := range stored.Offsets {
			if int(offset) != i*l.width {
				return damaged("a value is not %d bytes long, as the schema says", l.width)
			}
		}
	}
	return l.appendConverted(v.buffers, dst, stored)
}

func (v *valueReader) readStored(dst *vector.Vector, n int, pick []int32) error {
	count := n
	if pick != nil {
		count = len(pick)
	}
	dst.Len += count
	if v.bytes != nil {
		return v.readBytes(dst, n, pick)
	}
	width := v.leaf.width
	// The schema can state any width.
	if v.fixed == &v.split && !v.split.holds(n) {
		return errShortPage
	}
	if v.fixed != nil && pick == nil {
		out, err := v.buffers.extend(&dst.Data, n*width)
		if err != nil {
			return err
		}
		return v.fixed.decode(out)
	}
	all, err := v.nextFixed(n)
	if err != nil {
		return err
	}
	out, err := v.buffers.extend(&dst.Data, count*width)
	switch {
	case err != nil:
		return err
	case pick == nil:
		copy(out, all)
	default:
		kernel.PickFixed(out, all, pick, width)
	}
	return nil
}

func (v *valueReader) nextFixed(n int) ([]byte, error) {
	if v.fixed == nil {
		return v.cutFlat(n)
	}
	all, err := v.buffers.resize(&v.unpicked, n*v.leaf.width)
	if err != nil {
		return nil, err
	}
	return all, v.fixed.decode(all)
}

func (v *valueReader) readBytes(dst *vector.Vector, n int, pick []int32) error {
	if pick == nil {
		return v.bytes.decode(v.buffers, dst, n)
	}
	passed := 0
	for len(pick) > 0 {
		run := leadingRun(pick)
		if err := v.bytes.skip(v.buffers, int(pick[0])-passed); err != nil {
			return err
		}
		if err := v.bytes.decode(v.buffers, dst, run); err != nil {
			return err
		}
		passed, pick = int(pick[0])+run, pick[run:]
	}
	return v.bytes.skip(v.buffers, n-passed)
}

// leadingRun counts the consecutive rows that pick starts with.
func leadingRun(pick []int32) int {
	run := 1
	for run < len(pick) && pick[run] == pick[0]+int32(run) {
		run++
	}
	return run
}

type booleanDecoder struct{ hybrid }

func (d *booleanDecoder) decode(dst []byte) error { return d.readBytes(dst) }

// splitDecoder reads BYTE_STREAM_SPLIT: all the first bytes, then all the second bytes, and so on.
type splitDecoder struct {
	data      []byte
	width, at int
}

func (d *splitDecoder) holds(n int) bool { return (d.at+n)*d.width <= len(d.data) }

func (d *splitDecoder) skip(n int) error {
	if !d.holds(n) {
		return errShortPage
	}
	d.at += n
	return nil
}

func (d *splitDecoder) decode(dst []byte) error {
	first := d.at
	if err := d.skip(len(dst) / d.width); err != nil {
		return err
	}
	kernel.JoinByteStreams(dst, d.data, first, d.width)
	return nil
}

// plainBytesDecoder reads byte arrays that each follow their length.
type plainBytesDecoder struct{ data []byte }

func (d *plainBytesDecoder) skip(_ *buffers, n int) error {
	size, ok := kernel.SkipPrefixed(d.data, n)
	if !ok {
		return errShortPage
	}
	d.data = d.data[size:]
	return nil
}

func (d *plainBytesDecoder) decode(b *buffers, dst *vector.Vector, n int) error {
	ends, err := b.extendInts(&dst.Offsets, n)
	for err == nil && len(ends) > 0 {
		var count, size int
		dst.Data, count, size = kernel.AppendPrefixed(dst.Data, ends, d.data)
		if ends, d.data = ends[count:], d.data[size:]; len(ends) == 0 {
			break
		}
		// The kernel stops where a value is cut short or has no room.
		size, ok := kernel.SkipPrefixed(d.data, len(ends))
		if !ok {
			return errShortPage
		}
		err = b.grow(&dst.Data, size-4*len(ends))
	}
	return err
}
