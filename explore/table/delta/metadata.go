package delta

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// metadata is a metaData action.
type metadata struct {
	id, name, description string
	provider, schema      string
	created               int64
	partitionNames        []string
	properties            map[string]string

	// prepare works out the rest, which most versions of a long log never need.
	prepared   bool
	err        error
	root       *column
	partitions []*column
	mapping    *source.Mapping
	// identity tells the table from one made anew in its place.
	identity string
	// constants lets the files of a partition share their values.
	constants map[string][]source.Constant
	views     slab[source.DataFile]
	stats     slab[fileStats]
}

func parseMetadata(s *scanner) *metadata {
	m := &metadata{}
	for key := range s.members() {
		switch key {
		case "id":
			m.id = s.string()
		case "name":
			m.name = s.string()
		case "description":
			m.description = s.string()
		case "format":
			m.provider = s.stringMap("provider")["provider"]
		case "schemaString":
			m.schema = s.string()
		case "partitionColumns":
			m.partitionNames = s.strings()
		case "configuration":
			m.properties = s.stringMap()
		case "createdTime":
			m.created = s.integer(0)
		}
	}
	return m
}

func (m *metadata) enabled(property string) bool {
	return strings.EqualFold(m.properties[property], "true")
}

func (m *metadata) tracksRows() bool { return m.enabled("delta.enableRowTracking") }

func (m *metadata) isMapped() bool { return m.mapping.Columns != nil }

// valueBytes is the most that a file's partition values take beyond the few that its own memory covers.
func (m *metadata) valueBytes() int64 {
	const few = 4
	return int64(max(min(len(m.partitionNames), mostPartitionColumns)-few, 0)) * int64(unsafe.Sizeof(source.Constant{}))
}

// unprepared returns a copy that shares nothing which building files would change.
func (m *metadata) unprepared() *metadata {
	return &metadata{
		id: m.id, name: m.name, description: m.description, provider: m.provider, schema: m.schema,
		created: m.created, partitionNames: m.partitionNames, properties: m.properties,
	}
}

func (m *metadata) prepare() error {
	if !m.prepared {
		m.prepared, m.err = true, m.interpret()
	}
	return m.err
}

func (m *metadata) interpret() (err error) {
	if m.provider != "" && !strings.EqualFold(m.provider, "parquet") {
		return fmt.Errorf("its data files are in the format %q, not Parquet", m.provider)
	}
	mode := strings.ToLower(m.properties["delta.columnMapping.mode"])
	mapped := mode == "name" || mode == "id"
	if !mapped && mode != "" && mode != "none" {
		return fmt.Errorf("it has the unknown column mapping mode %q", mode)
	}
	if m.root, err = parseSchema(m.schema, mapped); errors.Is(err, errTorn) {
		return errors.New("its schema is cut short")
	} else if err != nil {
		return fmt.Errorf("its schema: %w", err)
	}
	m.mapping = &source.Mapping{
		ByID:       mode == "id",
		RowID:      m.properties["delta.rowTracking.materializedRowIdColumnName"],
		RowVersion: m.properties["delta.rowTracking.materializedRowCommitVersionColumnName"],
	}
	if mapped {
		m.mapping.Columns = m.root.mappedMembers()
	}
	if len(m.partitionNames) > mostPartitionColumns {
		return fmt.Errorf("it has %w", source.TooMany("partition columns", mostPartitionColumns))
	}
	for _, name := range m.partitionNames {
		c := m.root.member(name)
		if c == nil {
			return fmt.Errorf("its partition column %q is not in its schema", name)
		}
		m.partitions = append(m.partitions, c)
	}
	m.identity, m.constants = m.id+"@"+strconv.FormatInt(m.created, 10), map[string][]source.Constant{}
	return nil
}

// dataFile returns a file as this metadata's schema sees it. Writer is the
// metadata of a version that has the file, which settles how it is partitioned.
func (m *metadata) dataFile(f *file, writer *metadata, folder source.Folder) (_ *source.DataFile, err error) {
	if f.viewOf == m {
		return f.view, nil
	}
	view := m.views.next()
	*view = source.DataFile{Object: folder.Object(f.path, m.identity), Format: "parquet", Size: f.size, Rows: f.rows, Mapping: m.mapping}
	if f.size <= 0 {
		view.Size = unknown
	}
	if f.stats != "" {
		stats := m.stats.next()
		*stats, view.Stats = fileStats{file: f, root: m.root}, stats
	}
	if m.tracksRows() && f.hasLineage() {
		view.Lineage = &source.Lineage{FirstRowID: f.baseRowID, Version: f.rowVersion}
	}
	if f.deletes != nil {
		if view.Deletes, err = f.deletes.rowSet(folder, m.identity); err != nil {
			return nil, fmt.Errorf("the deletion vector of %s: %w", f.path, err)
		}
	}
	if view.Constants, err = m.constantsOf(f, writer); err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	f.view, f.viewOf = view, m
	return view, nil
}

func (m *metadata) constantsOf(f *file, writer *metadata) ([]source.Constant, error) {
	if len(writer.partitions) == 0 {
		return nil, nil
	}
	if constants, known := m.constants[f.partitions]; known && writer == m {
		return constants, nil
	}
	s := newScanner(f.partitions)
	constants, values := make([]source.Constant, 0, len(writer.partitions)), s.stringMap()
	if s.err != nil && f.partitions != "" {
		return nil, fmt.Errorf("its partition values: %w", s.err)
	}
	for _, partition := range writer.partitions {
		c := m.root.storedMember(partition.stored)
		if c == nil {
			continue
		}
		value, err := partitionValue(lookUp(values, partition.stored), c.typ)
		if err != nil {
			return nil, fmt.Errorf("partition column %q: %w", c.name, err)
		}
		constants = append(constants, source.Constant{Column: c.name, Value: value})
	}
	if writer == m {
		m.constants[f.partitions] = constants
	}
	return constants, nil
}

// lookUp prefers the exact name, and otherwise ignores case.
func lookUp(values map[string]string, name string) string {
	if value, found := values[name]; found {
		return value
	}
	for key, value := range values {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// partitionValue takes a timestamp without a zone to be in UTC: the log does not say where it was written.
func partitionValue(text string, t *vector.Type) (vector.Scalar, error) {
	if text == "" {
		return vector.NullOf(t), nil
	}
	if t.Kind == vector.Binary {
		text = unescapeBytes(text)
	}
	return expr.ParseLiteral(text, t)
}

// unescapeBytes undoes the second round of \u00XX escapes that delta-rs gives every byte. Spark writes the bytes as text.
func unescapeBytes(text string) string {
	var data []byte
	for rest := text; rest != ""; rest = rest[len(`\u0000`):] {
		unit := codeUnit(rest)
		if unit < 0 || unit > 0xff {
			return text
		}
		data = append(data, byte(unit))
	}
	return string(data)
}
