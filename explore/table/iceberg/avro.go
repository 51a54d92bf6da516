package iceberg

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// avroOptions leave values as they are stored, since the table's schema says what they mean.
var avroOptions = func() []ocf.ReaderOpt {
	options := []avro.SchemaOpt{avro.WithLaxNames(nil)}
	for _, name := range []string{
		"date", "decimal", "uuid", "time-millis", "time-micros", "timestamp-millis", "timestamp-micros", "timestamp-nanos",
		"local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos",
	} {
		options = append(options, avro.CustomType{LogicalType: name})
	}
	return []ocf.ReaderOpt{ocf.WithSchemaOpts(options...), ocf.WithDecodeOpts(avro.SkipUnknown())}
}()

// header is what an Avro file says of its records.
type header struct {
	schema avro.SchemaNode
	values map[string][]byte
}

// readRecords shows begin the header of an Avro file, and then hands visit each record. Size may be unknown.
func readRecords[T any](ctx context.Context, st *state, object source.Object, size int64, begin func(header) error, visit func(*T, *source.Reader) error) error {
	return st.read(ctx, object, largestFile, func(data []byte, r *source.Reader) error {
		file, codec, err := trimHeader(data)
		if err != nil {
			return err
		}
		blocks, err := newBlocks(ctx, codec, st.unsigned, r.Memory.Budget())
		if err != nil {
			return err
		}
		damaged := func(err error) error {
			if blocks.refusal != nil {
				return blocks.refusal
			} else if size > r.Size || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
				return errIncompleteAvro
			}
			return fmt.Errorf("damaged: %w", err)
		}
		own := []ocf.ReaderOpt{
			ocf.WithCodec(blocks), ocf.WithMaxBlockBytes(r.Size), ocf.WithMaxDecompressedBlockBytes(min(largestBlock, r.Memory.Budget().Limit()/8)),
		}
		records, err := ocf.NewReader(file, append(own, avroOptions...)...)
		if err != nil {
			return damaged(err)
		}
		defer func() { _ = records.Close() }()
		schema := records.Schema().Root()
		if blocks.record, err = (namedShapes{}).of(schema, ""); err != nil {
			return err
		}
		for err = begin(header{*schema, records.Metadata()}); err == nil; {
			var record T
			if err = records.Decode(&record); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return damaged(err)
			}
			if err = visit(&record, r); err == nil {
				err = pace.Check(ctx)
			}
		}
		return err
	})
}

// fieldsAt returns the fields of the record that some names lead to.
func fieldsAt(node avro.SchemaNode, names ...string) []avro.SchemaField {
	if len(names) == 0 {
		return plain(node).Fields
	}
	for _, field := range plain(node).Fields {
		if field.Name == names[0] {
			return fieldsAt(field.Type, names[1:]...)
		}
	}
	return nil
}

// plain takes an optional type out of its union.
func plain(node avro.SchemaNode) avro.SchemaNode {
	for _, branch := range node.Branches {
		if branch.Type != "null" {
			return branch
		}
	}
	return node
}

// binaryValue restates an Avro value in the form that decodeValue reads. It returns nil for NULL.
func binaryValue(value any) ([]byte, error) {
	switch v := value.(type) {
	case nil:
		return nil, nil
	case bool:
		return binary.Append(nil, binary.LittleEndian, v)
	case int32:
		return binary.LittleEndian.AppendUint32(nil, uint32(v)), nil
	case int64:
		return binary.LittleEndian.AppendUint64(nil, uint64(v)), nil
	case float32:
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(v)), nil
	case float64:
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)), nil
	case string:
		return append([]byte{}, v...), nil
	case []byte:
		return append([]byte{}, v...), nil
	}
	return nil, fmt.Errorf("damaged: a partition value is a %T", value)
}

// appendIdentity spells a value so that it equals itself as written before its column was promoted.
func appendIdentity(key []byte, value any, decimal bool) []byte {
	switch v := value.(type) {
	case float32:
		value = float64(v)
	case []byte:
		if decimal {
			return fmt.Appendf(key, "%v,", signedInteger(v))
		}
		return fmt.Appendf(key, "%q,", v)
	case string:
		return fmt.Appendf(key, "%q,", v)
	}
	return fmt.Appendf(key, "%v,", value)
}
