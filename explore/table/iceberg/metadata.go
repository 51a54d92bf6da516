package iceberg

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/transform"
)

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
