package views

import (
	"cmp"
	"slices"
	"strings"
)

// A detail is the row of DESCRIBE DETAIL.
type detail struct {
	version, rows, files, bytes    int64
	format, id, description        string
	created, modified, clock       string
	reader, writer                 string
	partitions, clusters, features []string
	key                            []string
	properties, constraints        []property
	tracksRows, branching          bool
}

func (r *request) detailOf(relation string) (detail, error) {
	d, err := r.record("DESCRIBE DETAIL " + relation)
	return detail{
		version: d.number("version"), rows: d.number("numRows"), files: d.number("numFiles"), bytes: d.number("sizeInBytes"),
		format: d.text("format"), id: d.text("id"), description: d.text("description"),
		created: d.text("createdAt"), modified: d.text("lastModified"), clock: d.text("clock"),
		reader: d.text("minReaderVersion"), writer: d.text("minWriterVersion"),
		partitions: d.list("partitionColumns"), clusters: d.list("clusteringColumns"), features: d.list("tableFeatures"),
		properties: d.properties("properties"), constraints: d.properties("constraints"), tracksRows: d.flag("tracksRows"),
		key: d.list("keyColumns"), branching: d.flag("branching"),
	}, err
}

// A field is a row of DESCRIBE EXTENDED.
type field struct {
	Column
	id, comment                     string
	byDefault, generated, identity  string
	nullable, partition, clustering bool
}

// A schema is one version's columns, and what the table states about them.
type schema struct {
	detail
	fields []field
}

func (r *request) schemaAt(version int64) (s schema, err error) {
	if s.detail, err = r.detailOf(r.asOf(version)); err != nil {
		return schema{}, err
	}
	records, err := r.records("DESCRIBE EXTENDED " + r.asOf(version))
	s.fields = each(records, func(f record) field {
		return field{
			Column: Column{f.text("col_name"), f.text("data_type")}, id: f.text("column_id"), comment: f.text("comment"),
			byDefault: f.text("default"), generated: f.text("generated"), identity: f.text("identity"),
			nullable: f.flag("nullable"), partition: f.flag("partition"), clustering: f.flag("clustering"),
		}
	})
	return s, err
}

func (s schema) columns() []Column { return each(s.fields, func(f field) Column { return f.Column }) }

// twin finds another version's column in this one, under whatever name it has here.
func (s schema) twin(other field) (field, bool) {
	at := slices.IndexFunc(s.fields, func(f field) bool {
		if f.id != "" && other.id != "" {
			return f.id == other.id
		}
		return f.Name == other.Name
	})
	if at < 0 {
		return field{}, false
	}
	return s.fields[at], true
}

// findColumn ignores case unless the exact spelling is there, as SQL does. It returns -1 for none.
func findColumn(columns []Column, name string) int {
	if at := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// An alteration is one difference between two schemas. before is empty for an addition, after for a removal.
type alteration struct{ what, name, before, after string }

func alterations(before, after schema) (all []alteration) {
	differ := func(what, name, before, after string) {
		if before != after {
			all = append(all, alteration{what, name, before, after})
		}
	}
	for _, f := range after.fields {
		old, kept := before.twin(f)
		if !kept {
			differ("Column added", f.Name, "", f.Type)
			continue
		}
		differ("Column renamed", f.Name, old.Name, f.Name)
		differ("Type", f.Name, old.Type, f.Type)
		differ("NULLs", f.Name, either(old.nullable, "allowed", "NOT NULL"), either(f.nullable, "allowed", "NOT NULL"))
		differ("Default", f.Name, old.byDefault, f.byDefault)
		differ("Generated", f.Name, old.generated, f.generated)
		differ("Identity", f.Name, old.identity, f.identity)
		differ("Comment", f.Name, old.comment, f.comment)
	}
	var oldOrder, newOrder []string
	for _, old := range before.fields {
		if f, kept := after.twin(old); kept {
			oldOrder = append(oldOrder, f.Name)
		} else {
			differ("Column dropped", old.Name, old.Type, "")
		}
	}
	for _, f := range after.fields {
		if _, kept := before.twin(f); kept {
			newOrder = append(newOrder, f.Name)
		}
	}
	differ("Column order", "", strings.Join(oldOrder, ", "), strings.Join(newOrder, ", "))
	differ("Partitioning", "", strings.Join(before.partitions, ", "), strings.Join(after.partitions, ", "))
	differ("Key", "", strings.Join(before.key, ", "), strings.Join(after.key, ", "))
	differ("Clustering", "", strings.Join(before.clusters, ", "), strings.Join(after.clusters, ", "))

	checks := slices.Concat(before.constraints, after.constraints)
	slices.SortFunc(checks, func(a, b property) int { return cmp.Compare(a.name, b.name) })
	for _, check := range slices.CompactFunc(checks, func(a, b property) bool { return a.name == b.name }) {
		differ("CHECK constraint", check.name, valueOf(before.constraints, check.name), valueOf(after.constraints, check.name))
	}
	return all
}

func valueOf(properties []property, name string) string {
	for _, p := range properties {
		if p.name == name {
			return p.value
		}
	}
	return ""
}
