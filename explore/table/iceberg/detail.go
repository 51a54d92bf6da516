package iceberg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/transform"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

const clockName = "snapshot time"

// detail describes a snapshot, which may be nil. Partitions, order and properties are the table's of today: a snapshot has none.
func (ver *version) detail(s *snapshot) *source.Detail {
	v := ver.view
	d := &source.Detail{
		Format: formatName, ID: ver.UUID, Description: ver.Properties["comment"], Version: unknown,
		Properties: source.Properties(ver.Properties), ReaderVersion: ver.Format, WriterVersion: ver.Format, TracksRows: ver.tracksRows(),
	}
	if s != nil {
		d.Version, d.Modified, d.Clock = s.id(), s.time(), clockName
	}
	if current := ver.spec(ver.SpecID); current != nil {
		d.Partitions = v.spell(current.Fields)
	}
	if at := slices.IndexFunc(ver.Orders, func(order sortOrder) bool { return order.ID == ver.OrderID }); at >= 0 {
		d.Clustering = v.spell(ver.Orders[at].Fields)
	}
	for _, id := range v.schema.Identifiers {
		d.Key = append(d.Key, v.nameOf(id))
	}
	var written defaults
	for _, c := range v.root.members {
		d.Columns = append(d.Columns, source.ColumnDetail{ID: strconv.Itoa(int(c.ID)), Comment: c.Doc, Default: c.writeDefault(&written), NotNull: c.Required})
		d.NotNullMembers = c.appendRequired(d.NotNullMembers, source.Path{c.Name})
	}
	return d
}

func (v *view) nameOf(id int32) string {
	if c, has := v.byID[id]; has {
		return strings.Join(c.path, ".")
	}
	return fmt.Sprintf("field %d", id)
}

func (v *view) spell(fields []specField) (spelled []string) {
	for _, field := range fields {
		if t, known := transform.Parse(field.Transform); !known {
			spelled = append(spelled, field.Transform+"("+v.nameOf(field.source())+")")
		} else if t.Kind != transform.Void {
			spelled = append(spelled, t.Of(v.nameOf(field.source())))
		}
	}
	return spelled
}

func (c *column) writeDefault(d *defaults) string {
	value, err := d.valueOf(c, c.Write)
	switch {
	case err != nil || value.Null:
		return ""
	case c.typ.IsNumeric() || c.typ.Kind == vector.Boolean:
		return text.Scalar(value)
	}
	return sqltext.QuoteText(text.Scalar(value))
}

func (c *column) appendRequired(paths []source.Path, own source.Path) []source.Path {
	if c.typ.Kind != vector.Struct {
		return paths
	}
	for _, member := range c.members {
		path := append(slices.Clip(own), member.Name)
		if member.Required {
			paths = append(paths, path)
		}
		paths = member.appendRequired(paths, path)
	}
	return paths
}
