package iceberg

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/avro"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// What a file holds.
const (
	dataContent = iota
	positionDeletes
	equalityDeletes
)

const (
	deletedStatus = 2
	// overlap is how many files are read at once. The time goes in waiting.
	overlap = 8
)

// entry is a live data or delete file, with all that it inherits filled in.
type entry struct {
	// path is as the table's writer saw it, and is how deletes name the file.
	path      string
	object    source.Object
	format    string
	content   int
	partition *partition
	metrics   metrics

	size, rows, sequence int64
	firstRowID           int64 // or unknown

	// Of deletes: the fields compared, the only data file concerned if that is known, and where a deletion vector lies.
	equality           []int32
	target             string
	offset, vectorSize int64
}

// partition is shared by the entries of a manifest that lie in it.
type partition struct {
	spec int
	// key is the same for equal values under one spec.
	key string
	// values follow the spec's fields, as decodeValue reads them. NULL is nil.
	values [][]byte
}

type entryRecord struct {
	Status   int    `avro:"status"`
	Snapshot *int64 `avro:"snapshot_id"`
	Sequence *int64 `avro:"sequence_number"`
	File     struct {
		Content    int             `avro:"content"`
		Path       string          `avro:"file_path"`
		Format     string          `avro:"file_format"`
		Partition  map[string]any  `avro:"partition"`
		Rows       int64           `avro:"record_count"`
		Size       int64           `avro:"file_size_in_bytes"`
		Nulls      []keyed[int64]  `avro:"null_value_counts"`
		NaNs       []keyed[int64]  `avro:"nan_value_counts"`
		Lower      []keyed[[]byte] `avro:"lower_bounds"`
		Upper      []keyed[[]byte] `avro:"upper_bounds"`
		Encryption []byte          `avro:"key_metadata"`
		Equality   []int32         `avro:"equality_ids"`
		FirstRowID *int64          `avro:"first_row_id"`
		Target     string          `avro:"referenced_data_file"`
		Offset     *int64          `avro:"content_offset"`
		VectorSize *int64          `avro:"content_size_in_bytes"`
	} `avro:"data_file"`
}

type keyed[T any] struct {
	ID    int32 `avro:"key"`
	Value T     `avro:"value"`
}

// manifestReader turns one manifest's records into entries.
type manifestReader struct {
	manifestKey
	fields     []avro.SchemaField // of a partition
	partitions map[string]*partition
	nextRowID  int64

	entries    []*entry
	live, size int64
}

func (st *state) entries(ctx context.Context, m *manifest) ([]*entry, error) {
	return cached(st.cache, m.manifestKey, func() ([]*entry, int64, error) {
		r := &manifestReader{manifestKey: m.manifestKey, partitions: map[string]*partition{}, nextRowID: m.firstRowID}
		object := st.paths.metadataFile(m.path)
		err := readRecords(ctx, st, object, m.size, func(h header) error { return r.begin(h, st.metadata) }, r.add)
		// An Avro file that is cut between two blocks looks whole.
		if err == nil && r.live < m.files {
			err = fmt.Errorf("%s: it has %d files, but its list says %d; it may still be being written or copied", object.Name, r.live, m.files)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("a manifest cannot be read: %w", err)
		}
		for _, e := range r.entries {
			if e.object, err = st.paths.dataFile(ctx, e.path, e.size); err != nil {
				return nil, 0, err
			}
		}
		return r.entries, r.size, nil
	})
}

// allEntries reads several manifests at once.
func (st *state) allEntries(ctx context.Context, manifests []*manifest) ([][]*entry, error) {
	each := make([][]*entry, len(manifests))
	// The cache counts a manifest once, however often a list names it. This is for the callers' lists of entries.
	const placeBytes = 32
	places := st.files.Budget().NewAccount()
	defer places.Close()
	return each, pace.Parallel(ctx, len(manifests), overlap, func(ctx context.Context, i int) (err error) {
		if each[i], err = st.entries(ctx, manifests[i]); err != nil {
			return err
		}
		return listingWent(places.Reserve(placeBytes * int64(len(each[i]))))
	})
}

func (r *manifestReader) begin(h header, m *metadata) error {
	if err := requireFields("manifest", "status", "data_file")(h); err != nil {
		return err
	}
	if r.spec == unknown {
		r.spec, _ = strconv.Atoi(string(h.values[specKey]))
	}
	r.fields = fieldsAt(h.schema, "data_file", "partition")
	if s := m.spec(r.spec); s == nil || len(s.Fields) != len(r.fields) {
		return fmt.Errorf("damaged: its partitions are not those of a spec %d of the table", r.spec)
	}
	return nil
}

func (r *manifestReader) add(record *entryRecord, reader *source.Reader) (err error) {
	file, live := &record.File, record.Status != deletedStatus
	e := &entry{
		path: file.Path, format: strings.ToLower(file.Format), content: file.Content, size: file.Size, rows: file.Rows,
		sequence: valueOr(record.Sequence, r.sequence), firstRowID: unknown,
		equality: file.Equality, target: file.Target, offset: valueOr(file.Offset, unknown), vectorSize: valueOr(file.VectorSize, unknown),
	}
	if r.firstRowID != unknown {
		if e.firstRowID = valueOr(file.FirstRowID, unknown); live && file.FirstRowID == nil {
			e.firstRowID, r.nextRowID = r.nextRowID, r.nextRowID+e.rows
		}
	}
	if live {
		r.live++
	}
	if undone := r.undone && valueOr(record.Snapshot, r.added) == r.added; live == undone {
		return nil
	}
	if len(file.Encryption) > 0 {
		return fmt.Errorf("%s: %w", e.path, errEncrypted)
	}
	if err := e.check(); err != nil {
		return fmt.Errorf("damaged: %q %w", e.path, err)
	}
	e.metrics = packMetrics(file.Nulls, file.NaNs, file.Lower, file.Upper)
	before := r.size
	if e.partition, err = r.partitionOf(file.Partition); err != nil {
		return err
	}
	// Each field that equality compares gets a path and statistics.
	r.size += int64(400 + 3*len(e.path) + len(e.format) + len(e.target) + len(e.metrics) + 400*len(e.equality))
	r.entries = append(r.entries, e)
	return reader.Memory.Reserve(r.size - before)
}

func (e *entry) isVector() bool { return e.format == "puffin" }

func (e *entry) check() error {
	switch {
	case e.path == "" || e.rows < 0 || e.size < 0:
		return errors.New("lacks a path, a size or a count of rows")
	case e.rows > source.MaxFileRows:
		return fmt.Errorf("has %w", source.TooMany("rows", source.MaxFileRows))
	case e.content < dataContent || e.content > equalityDeletes:
		return fmt.Errorf("has the unknown content %d", e.content)
	case e.content == equalityDeletes && len(e.equality) == 0:
		return errors.New("deletes by equality, but names no fields")
	case e.isVector() && (e.content != positionDeletes || e.target == "" || e.offset < 0 || e.vectorSize < 8):
		return errors.New("is a deletion vector without its data file or its place")
	}
	return nil
}

func (r *manifestReader) partitionOf(values map[string]any) (_ *partition, err error) {
	key := fmt.Appendf(nil, "%d:", r.spec)
	for _, field := range r.fields {
		key = appendIdentity(key, values[field.Name], plain(field.Type).LogicalType == "decimal")
	}
	if known := r.partitions[string(key)]; known != nil {
		return known, nil
	}
	p := &partition{spec: r.spec, key: string(key), values: make([][]byte, len(r.fields))}
	for i, field := range r.fields {
		if p.values[i], err = binaryValue(values[field.Name]); err != nil {
			return nil, err
		}
	}
	r.partitions[p.key], r.size = p, r.size+int64(96+2*len(key)+32*len(r.fields))
	return p, nil
}
