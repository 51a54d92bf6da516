package iceberg

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

const newestFormat = 3

var errIncomplete = errors.New("not a complete metadata file; it may still be being written or copied")

func (h home) readMetadata(ctx context.Context, path string) (*metadata, error) {
	m := &metadata{path: path}
	// A table made anew has files of the old names.
	modified, _ := h.folder.Modified(ctx, path)
	return m, h.read(ctx, h.folder.Object(path, strconv.FormatInt(modified.UnixNano(), 10)), largestFile, func(data []byte, r *source.Reader) (err error) {
		if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
			if data, err = inflate(ctx, data, largestFile, r.Memory); err != nil {
				return err
			}
		}
		data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
		if m.size, err = parsedSize(data); err != nil {
			return err
		} else if err := r.Memory.Reserve(m.size); err != nil {
			return err
		}
		return m.parse(data)
	})
}

// inflate goes through the stream twice, so that it allocates nothing for one that is too large.
func inflate(ctx context.Context, data []byte, most int64, account *memory.Account) ([]byte, error) {
	const step = 1 << 18
	var size int64
	r, err := gzip.NewReader(bytes.NewReader(data))
	for err == nil {
		var more int64
		more, err = io.CopyN(io.Discard, r, step)
		if size += more; size > most {
			return nil, source.TooLarge("once decompressed, it", most)
		} else if err := cmp.Or(account.Reserve(more), pace.Check(ctx)); err != nil {
			return nil, err
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errIncomplete
	} else if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("damaged: %w", err)
	}
	text := make([]byte, size)
	err = r.Reset(bytes.NewReader(data))
	for part := range slices.Chunk(text, step) {
		if err = cmp.Or(err, pace.Check(ctx)); err == nil {
			_, err = io.ReadFull(r, part)
		}
	}
	return text, err
}

// skipped is a value that takes no memory.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// parsedSize estimates the memory that a file takes once parsed: a few times its size, or more if its values are short.
func parsedSize(data []byte) (int64, error) {
	const growth, valueBytes, objectBytes = 3, 48, 128
	values, objects := bytes.Count(data, []byte(",")), bytes.Count(data, []byte("{"))
	if values >= mostSnapshots {
		var counted struct{ Snapshots []skipped }
		if _ = json.Unmarshal(data, &counted); len(counted.Snapshots) > mostSnapshots { // parsing meets any error again
			return 0, fmt.Errorf("it has %w", source.TooMany("snapshots", mostSnapshots))
		}
	}
	return int64(max(growth*len(data), valueBytes*values+objectBytes*objects)), nil
}

func (m *metadata) parse(data []byte) error {
	err := json.NewDecoder(bytes.NewReader(data)).Decode(m)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errIncomplete
	case m.Format > newestFormat:
		return fmt.Errorf("it is of Iceberg format version %d, and Lakeglass reads versions 1 to %d", m.Format, newestFormat)
	case err != nil:
		return fmt.Errorf("damaged: %w", err)
	case m.Format < 1:
		return errors.New("not the metadata of an Iceberg table: it has no format-version")
	case slices.Contains(m.Schemas, nil) || slices.Contains(m.Specs, nil) || slices.Contains(m.Snapshots, nil):
		return errors.New("damaged: one of its schemas, partition specs or snapshots is null")
	}
	if m.Schema != nil && (len(m.Schemas) == 0 || m.SchemaID == nil) {
		m.Schemas, m.SchemaID = slices.Insert(m.Schemas, 0, m.Schema), &m.Schema.ID
	}
	if m.SchemaID == nil || m.schema(*m.SchemaID) == nil {
		return errors.New("not the metadata of an Iceberg table, or damaged: it has no current schema")
	}
	if len(m.Specs) == 0 {
		m.Specs = []*spec{{Fields: m.Spec}}
	}
	return m.link()
}

// link orders the snapshots and finds the current one.
func (m *metadata) link() error {
	m.byID = make(map[int64]*snapshot, len(m.Snapshots))
	for _, s := range m.Snapshots {
		m.byID[s.id()] = s
	}
	// Format version 1 has no sequence numbers, and clocks can disagree, so a parent goes first whatever they say.
	slices.SortStableFunc(m.Snapshots, func(a, b *snapshot) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Millis, b.Millis))
	})
	ordered, placedBy := make([]*snapshot, 0, len(m.Snapshots)), make(map[*snapshot]*snapshot, len(m.Snapshots))
	for _, last := range m.Snapshots {
		start, s := len(ordered), last
		for ; s != nil && placedBy[s] == nil; s = m.byID[s.parentID()] {
			ordered, placedBy[s] = append(ordered, s), last
		}
		if s != nil && placedBy[s] == last {
			return fmt.Errorf("damaged: snapshot %d is its own ancestor", s.id())
		}
		slices.Reverse(ordered[start:])
	}
	m.Snapshots = ordered
	if main, ok := m.Refs["main"]; ok && m.CurrentID == nil {
		m.CurrentID = &main.Snapshot
	}
	if m.CurrentID == nil || *m.CurrentID == unknown {
		return nil
	}
	if m.current = m.byID[int64(*m.CurrentID)]; m.current == nil {
		return fmt.Errorf("damaged: its current snapshot, %d, is not among its snapshots", *m.CurrentID)
	}
	if m.Refs == nil {
		m.Refs = map[string]ref{}
	}
	m.Refs["main"] = ref{Snapshot: *m.CurrentID, Type: "branch"}
	return nil
}
