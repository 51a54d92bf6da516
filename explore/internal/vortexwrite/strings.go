package vortexwrite

import (
	"encoding/binary"

	"github.com/klauspost/compress/zstd"

	"lakeglass/explore/internal/vector"
)

func varBin(v *vector.Vector) *array {
	data, offsets := make([]byte, 0, len(v.Data)), make([]int32, v.Len+1)
	for row := range v.Len {
		data = append(data, valueBytes(v, row)...)
		offsets[row+1] = int32(len(data))
	}
	p, encoded := counts(offsets)
	a := leaf("vortex.varbin", data).with(encoded, validity(v))
	a.metadata = numbers(int(p))
	return a
}

// Reading a row decompresses its frame, and little text is not worth that.
const frameSize, leastCompressed = 128 << 10, 4 << 10

// zstandard holds the values that are not NULL, each after its length. It is nil for little text.
func (e *encoder) zstandard(v *vector.Vector) *array {
	if len(v.Data) < leastCompressed {
		return nil
	}
	if e.compressor == nil {
		// Only invalid options give an error.
		e.compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(frameSize))
	}
	a := parent("vortex.zstd", nil, validity(v))
	var frame []byte
	count := 0
	for row := range v.Len {
		if v.Valid.Has(row) {
			value := v.Bytes(row)
			frame = append(binary.LittleEndian.AppendUint32(frame, uint32(len(value))), value...)
			count++
		}
		if len(frame) >= frameSize || row == v.Len-1 && count > 0 {
			a.metadata = a.metadata.bytes(2, numbers(len(frame), count))
			a.buffers = append(a.buffers, e.compressor.EncodeAll(frame, nil))
			frame, count = frame[:0], 0
		}
	}
	return a
}
