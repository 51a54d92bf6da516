package iceberg

import (
	"bytes"
	"compress/flate"
	"encoding/binary"

	"github.com/twmb/avro/ocf"
)

// unsignedIDs is a codec for the tables of writers that let snapshot ids pass 2^63. Avro has no
// such long, so they spell a 65th bit; this respells each as the negative id that parseID gives.
type unsignedIDs struct {
	ocf.Codec // deflate
	name      string
	ids       []int64
}

// avroCodecs returns nothing for a table whose ids are all in range.
func (m *metadata) avroCodecs() (options []ocf.ReaderOpt) {
	var ids []int64
	for _, s := range m.Snapshots {
		if s.id() < 0 {
			ids = append(ids, s.id())
		}
	}
	if ids == nil {
		return nil
	}
	for _, name := range []string{"null", "deflate"} {
		options = append(options, ocf.WithCodec(&unsignedIDs{ocf.DeflateCodec(flate.DefaultCompression), name, ids}))
	}
	return options
}

func (c *unsignedIDs) Name() string { return c.name }

func (c *unsignedIDs) DecompressBounded(block []byte, most int64) (_ []byte, err error) {
	if deflate, ok := c.Codec.(ocf.BoundedDecompressor); ok && c.name != "null" {
		block, err = deflate.DecompressBounded(block, most)
	}
	for _, id := range c.ids {
		// They also take the 64th bit for a sign, or not.
		for sign := range uint64(2) {
			overlong := binary.AppendUvarint(nil, uint64(id)<<1|sign|1<<63)
			overlong[9] = byte(uint64(id) >> 62)
			block = bytes.ReplaceAll(block, overlong, binary.AppendVarint(nil, id))
		}
	}
	return block, err
}
