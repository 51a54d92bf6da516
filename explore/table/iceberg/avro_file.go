package iceberg

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/twmb/avro/ocf"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

const (
	avroMagic = "Obj\x01"
	schemaKey = "avro.schema"
	codecKey  = "avro.codec"
	specKey   = "partition-spec-id"
)

var errIncompleteAvro = errors.New("not a complete Avro file; it may still be being written or copied")

// trimHeader returns an Avro file with only the keys that matter in its header. The library would allocate
// whatever length a header states, and refuses the schema of a very wide table, which a manifest repeats there.
func trimHeader(data []byte) (file io.Reader, codec string, err error) {
	if !bytes.HasPrefix(data, []byte(avroMagic[:min(len(data), len(avroMagic))])) {
		return nil, "", errors.New("damaged, or not an Avro file")
	}
	s, kept := &stepper{rest: data}, map[string][]byte{codecKey: []byte("null")}
	s.take(int64(len(avroMagic)))
	for n := s.count(); n > 0; n = s.count() {
		for ; n > 0 && s.err == nil; n-- {
			if key, value := string(s.take(s.number())), s.take(s.number()); key == schemaKey || key == codecKey || key == specKey {
				kept[key] = value
			}
		}
	}
	if s.err != nil {
		return nil, "", errIncompleteAvro
	} else if len(kept[schemaKey]) > largestAvroSchema {
		return nil, "", source.TooLarge("its Avro schema", largestAvroSchema)
	}
	header := binary.AppendVarint([]byte(avroMagic), int64(len(kept)))
	for key, value := range kept {
		header = append(binary.AppendVarint(header, int64(len(key))), key...)
		header = append(binary.AppendVarint(header, int64(len(value))), value...)
	}
	return io.MultiReader(bytes.NewReader(append(header, 0)), bytes.NewReader(s.rest)), string(kept[codecKey]), nil
}

// blocks is the codec of one file. It sees each block before the library decodes it.
type blocks struct {
	ocf.Codec
	name     string
	unsigned unsignedIDs
	record   *shape
	check    func() error
	account  *memory.Account
	// refusal is an error of its own, which the library would word as damage.
	refusal error
}

func newBlocks(ctx context.Context, codec string, unsigned unsignedIDs, budget *memory.Budget) (b *blocks, err error) {
	b = &blocks{name: codec, unsigned: unsigned, check: func() error { return pace.Check(ctx) }, account: budget.NewAccount()}
	switch codec {
	case "null", "deflate":
		b.Codec = ocf.DeflateCodec(flate.DefaultCompression)
	case "snappy":
		b.Codec = ocf.SnappyCodec()
	case "zstandard":
		b.Codec, err = ocf.ZstdCodec(nil, nil)
	default:
		err = fmt.Errorf("it is compressed with %.40q, which Lakeglass cannot read", codec)
	}
	return b, err
}

func (b *blocks) Name() string { return b.name }

func (b *blocks) Close() error {
	b.account.Close()
	return b.Codec.Close()
}

func (b *blocks) DecompressBounded(block []byte, most int64) (_ []byte, err error) {
	if b.name != "null" {
		block, err = b.Codec.(ocf.BoundedDecompressor).DecompressBounded(block, most)
	}
	// The library has no error of a type for this.
	if err != nil && slices.ContainsFunc([]string{"exceeds limit", "exceeds configured limit", "window size exceeded"}, func(words string) bool { return strings.Contains(err.Error(), words) }) {
		b.refusal = fmt.Errorf("an Avro block has more than %s once decompressed; Lakeglass's limit is %d MiB, or an eighth of the memory budget", memory.Size(most), largestBlock>>20)
	}
	if err != nil {
		return nil, err
	}
	block = b.unsigned.respell(block)
	b.refusal = b.measure(block)
	return block, b.refusal
}

// measure reserves for a block, and for the largest of its records once decoded.
func (b *blocks) measure(block []byte) error {
	const valueBytes = 16
	var most int64
	for s := (stepper{rest: block}); len(s.rest) > 0; s.values = 0 {
		before := len(s.rest)
		if s.over(b.record); len(s.rest) == before {
			s.fail(errBadRecord)
		}
		if most = max(most, s.values); s.err != nil {
			return s.err
		} else if err := b.check(); err != nil {
			return err
		}
	}
	return b.account.Hold(int64(len(block)) + valueBytes*most)
}
