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
	"strings"
	"time"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/transform"
)

const newestFormat = 3

var errIncomplete = errors.New("not a complete metadata file; it may still be being written or copied")

// metadata is one metadata file. Once read, it does not change.
type metadata struct {
	Format      int              `json:"format-version"`
	UUID        string           `json:"table-uuid"`
	Location    string           `json:"location"`
	Updated     int64            `json:"last-updated-ms"`
	Properties  texts            `json:"properties"`
	Schemas     []*schema        `json:"schemas"`
	SchemaID    *int             `json:"current-schema-id"`
	Specs       []*spec          `json:"partition-specs"`
	SpecID      int              `json:"default-spec-id"`
	Orders      []sortOrder      `json:"sort-orders"`
	OrderID     int              `json:"default-sort-order-id"`
	Snapshots   []*snapshot      `json:"snapshots"` // oldest first, once read
	CurrentID   *snapshotID      `json:"current-snapshot-id"`
	Refs        map[string]ref   `json:"refs"`
	SnapshotLog []loggedSnapshot `json:"snapshot-log"`
	MetadataLog []loggedMetadata `json:"metadata-log"`
	// Format version 1 may have these in place of the lists.
	Schema *schema     `json:"schema"`
	Spec   []specField `json:"partition-spec"`

	path    string // in the table's folder
	size    int64  // in memory, roughly
	byID    map[int64]*snapshot
	current *snapshot // nil before the first
	notices []string
}

type snapshot struct {
	ID           snapshotID  `json:"snapshot-id"`
	Parent       *snapshotID `json:"parent-snapshot-id"`
	Sequence     int64       `json:"sequence-number"`
	Millis       int64       `json:"timestamp-ms"`
	ManifestList string      `json:"manifest-list"`
	Manifests    []string    `json:"manifests"`
	Summary      texts       `json:"summary"`
	SchemaID     *int        `json:"schema-id"`
	FirstRowID   *int64      `json:"first-row-id"`
	KeyID        string      `json:"key-id"`
}

type ref struct {
	Snapshot snapshotID `json:"snapshot-id"`
	Type     string     `json:"type"`
}

type loggedSnapshot struct {
	Snapshot snapshotID `json:"snapshot-id"`
	Millis   int64      `json:"timestamp-ms"`
}

type loggedMetadata struct {
	File string `json:"metadata-file"`
}

type spec struct {
	ID     int         `json:"spec-id"`
	Fields []specField `json:"fields"`
}

type sortOrder struct {
	ID     int         `json:"order-id"`
	Fields []specField `json:"fields"`
}

// specField is a transform of a column, in a partition spec or a sort order.
type specField struct {
	Source    int32   `json:"source-id"`
	Sources   []int32 `json:"source-ids"`
	Transform string  `json:"transform"`
}

func (f specField) source() int32 {
	if len(f.Sources) == 1 {
		return f.Sources[0]
	}
	return f.Source
}

func (f specField) isVoid() bool {
	t, known := transform.Parse(f.Transform)
	return known && t.Kind == transform.Void
}

func (s *spec) partitions() bool {
	return slices.ContainsFunc(s.Fields, func(f specField) bool { return !f.isVoid() })
}

type snapshotID int64

// parseID also takes the unsigned numbers of some writers, by their bits.
func parseID(text string) (int64, error) {
	if unsigned, err := strconv.ParseUint(text, 10, 64); err == nil {
		return int64(unsigned), nil
	}
	return strconv.ParseInt(text, 10, 64)
}

func (id *snapshotID) UnmarshalJSON(data []byte) error {
	number, err := parseID(strings.Trim(string(data), `"`))
	*id = snapshotID(number)
	return err
}

// texts is a map of strings in which a writer may have left numbers bare.
type texts map[string]string

func (t *texts) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	err := json.Unmarshal(data, &values)
	*t = make(texts, len(values))
	for name, value := range values {
		(*t)[name] = unquoted(value)
	}
	return err
}

func unquoted(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func (s *snapshot) id() int64       { return int64(s.ID) }
func (s *snapshot) time() time.Time { return time.UnixMilli(s.Millis).UTC() }

// parentID is unknown for a snapshot that started from nothing.
func (s *snapshot) parentID() int64 {
	if s.Parent == nil {
		return unknown
	}
	return int64(*s.Parent)
}

// rearranges reports whether the snapshot left every row as it was. BigQuery calls a table's first snapshot "replace" too.
func (s *snapshot) rearranges() bool {
	return s.Summary["operation"] == "replace" && s.parentID() != unknown
}

func (h home) readMetadata(ctx context.Context, path string) (*metadata, error) {
	// Parsed, a file takes a few times its size.
	const growth = 3
	m := &metadata{path: path}
	// A table made anew has files of the old names.
	modified, _ := h.folder.Modified(ctx, path)
	return m, h.read(ctx, h.folder.Object(path, strconv.FormatInt(modified.UnixNano(), 10)), func(data []byte, r *source.Reader) (err error) {
		if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
			if data, err = inflate(ctx, data, r.Memory); err != nil {
				return err
			}
		}
		m.size = growth * int64(len(data))
		if err := r.Memory.Reserve(m.size); err != nil {
			return err
		}
		return m.parse(data)
	})
}

func inflate(ctx context.Context, data []byte, account *memory.Account) ([]byte, error) {
	const step = 1 << 18
	var text bytes.Buffer
	r, err := gzip.NewReader(bytes.NewReader(data))
	for err == nil {
		if err := cmp.Or(account.Reserve(2*step), pace.Check(ctx)); err != nil {
			return nil, err
		}
		_, err = io.CopyN(&text, r, step)
	}
	switch {
	case errors.Is(err, io.EOF):
		return text.Bytes(), nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errIncomplete
	}
	return nil, fmt.Errorf("damaged: %w", err)
}

func (m *metadata) parse(data []byte) error {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))).Decode(m)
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

func first[T any](items []*T, matches func(*T) bool) *T {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return nil
}

func (m *metadata) schema(id int) *schema {
	return first(m.Schemas, func(s *schema) bool { return s.ID == id })
}

func (m *metadata) spec(id int) *spec {
	return first(m.Specs, func(s *spec) bool { return s.ID == id })
}

// schemaOf returns the schema that a snapshot was written under. That is the current one for nil, or if it does not say.
func (m *metadata) schemaOf(s *snapshot) *schema {
	if s != nil && s.SchemaID != nil {
		if own := m.schema(*s.SchemaID); own != nil {
			return own
		}
	}
	return m.schema(*m.SchemaID)
}

// ancestry returns a snapshot and those of its ancestors that have not expired, oldest first.
func (m *metadata) ancestry(s *snapshot) (line []*snapshot) {
	for ; s != nil; s = m.byID[s.parentID()] {
		line = append(line, s)
	}
	slices.Reverse(line)
	return line
}
