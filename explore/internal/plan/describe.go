package plan

import (
	"slices"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/vector"
)

var (
	varchar    = vector.Of(vector.String)
	bigint     = vector.Of(vector.Int64)
	instant    = vector.TimestampOf(vector.Micros, true)
	textList   = vector.ListOf(varchar)
	properties = vector.MapOf(varchar, varchar)
)

// cell is a value under its column's name.
type cell struct {
	name  string
	value vector.Scalar
}

// tabulate makes a row of each item. The zero item shows what the columns are.
func tabulate[T any](items []T, row func(T) []cell) *relation {
	var zero T
	r, batch := &relation{}, &vector.Batch{Len: len(items)}
	for _, c := range row(zero) {
		r.fields, batch.Columns = append(r.fields, vector.Field{Name: c.name, Type: c.value.Type}), append(batch.Columns, vector.New(c.value.Type))
	}
	for _, item := range items {
		for i, c := range row(item) {
			batch.Columns[i].Append(c.value)
		}
	}
	r.node = &valuesNode{namesOf(r.fields), batch}
	return r
}

// What a table does not state is NULL: an empty text, an Unknown count, a zero time.

func stated(text string) vector.Scalar {
	return vector.Scalar{Type: varchar, Null: text == "", Bytes: []byte(text)}
}

func count(n int64) vector.Scalar {
	return vector.Scalar{Type: bigint, Null: n == source.Unknown, Int: n}
}

func moment(t time.Time) vector.Scalar {
	return vector.Scalar{Type: instant, Null: t.IsZero(), Int: t.UnixMicro()}
}

func listOf(texts []string) vector.Scalar {
	list := vector.Scalar{Type: textList}
	for _, text := range texts {
		list.Items = append(list.Items, vector.StringOf(text))
	}
	return list
}

func mapOf(entries []source.Property) vector.Scalar {
	all := vector.Scalar{Type: properties, Items: make([]vector.Scalar, len(entries))}
	for i, entry := range entries {
		all.Items[i] = vector.Scalar{Type: properties.Element(), Items: []vector.Scalar{vector.StringOf(entry.Name), vector.StringOf(entry.Value)}}
	}
	return all
}

func (p *planner) describe(d *sql.Describe) *relation {
	aspect := strings.ToUpper(d.Aspect.Text)
	if aspect != "HISTORY" && aspect != "DETAIL" {
		return p.describeColumns(d)
	}
	if d.Table.Changes != nil || d.Table.AsOf != nil && aspect == "HISTORY" {
		p.fail(d.Table, "DESCRIBE %s is of a whole table", aspect)
	}
	name := p.tableName(d.Table.Name)
	if aspect == "DETAIL" {
		_, branching := p.catalog.Versioned(name).(source.Branching)
		return tabulate([]source.Snapshot{*p.listedAt(name, d.Table.AsOf)}, func(s source.Snapshot) []cell {
			return append(detailRow(s), cell{"branching", vector.BooleanOf(branching)})
		})
	}
	history := must(p.versioned(d.Table, name).History(p.ctx))
	p.notice(history.Notices...)
	var newestFirst []placedCommit
	for i := range slices.Backward(history.Commits) {
		newestFirst = append(newestFirst, placedCommit{history.Commits[i], int64(i)})
	}
	return tabulate(newestFirst, commitRow)
}

// A position orders commits whose versions do not.
type placedCommit struct {
	source.Commit
	position int64
}

func commitRow(c placedCommit) []cell {
	branch := c.Branch
	if branch == nil {
		c.position = c.Version
		branch = &source.Branch{Parent: max(c.Version-1, source.Unknown), Current: true}
	}
	return []cell{
		{"version", count(c.Version)}, {"timestamp", moment(c.Time)}, {"userName", stated(c.User)}, {"operation", stated(c.Operation)},
		{"operationParameters", mapOf(c.Parameters)}, {"operationMetrics", mapOf(c.Metrics)},
		{"userMetadata", stated(c.Remark)}, {"engineInfo", stated(c.Engine)}, {"clock", stated(c.Clock)},
		{"filesAdded", count(c.FilesAdded)}, {"filesRemoved", count(c.FilesRemoved)},
		{"rowsAdded", count(c.RowsAdded)}, {"rowsRemoved", count(c.RowsRemoved)}, {"numRows", count(c.Rows)},
		{"dataChange", vector.BooleanOf(c.DataChange)}, {"schemaChanged", vector.BooleanOf(c.SchemaChanged)}, {"unreadable", stated(c.Unreadable)},
		{"parentVersion", count(branch.Parent)}, {"isCurrentAncestor", vector.BooleanOf(branch.Current)}, {"refs", mapOf(branch.Refs)},
		{"position", count(c.position)},
	}
}

// detailOf takes the details of plain files from the first of them.
func detailOf(s *source.Snapshot) *source.Detail {
	if s.Detail != nil {
		return s.Detail
	}
	d := &source.Detail{Version: source.Unknown}
	if len(s.Files) > 0 {
		d.Format = s.Files[0].Format
		for _, constant := range s.Files[0].Constants {
			d.Partitions = append(d.Partitions, constant.Column)
		}
	}
	return d
}

func detailRow(s source.Snapshot) []cell {
	d := detailOf(&s)
	protocol := func(version int) vector.Scalar {
		return vector.Scalar{Type: vector.Of(vector.Int32), Null: version == 0, Int: int64(version)}
	}
	return []cell{
		{"format", stated(d.Format)}, {"id", stated(d.ID)}, {"name", stated(d.Name)}, {"description", stated(d.Description)},
		{"createdAt", moment(d.Created)}, {"lastModified", moment(d.Modified)},
		{"partitionColumns", listOf(d.Partitions)}, {"clusteringColumns", listOf(d.Clustering)},
		{"numFiles", count(int64(len(s.Files) + s.Unlisted))}, {"sizeInBytes", count(s.Bytes())}, {"properties", mapOf(d.Properties)},
		{"minReaderVersion", protocol(d.ReaderVersion)}, {"minWriterVersion", protocol(d.WriterVersion)}, {"tableFeatures", listOf(d.Features)},
		{"version", count(d.Version)}, {"numRows", count(s.Rows())}, {"clock", stated(d.Clock)},
		{"constraints", mapOf(d.Constraints)}, {"tracksRows", vector.BooleanOf(d.TracksRows)}, {"keyColumns", listOf(d.Key)},
	}
}

type describedColumn struct {
	source.ColumnDetail
	name, kind            string
	partition, clustering bool
}

func (p *planner) describeColumns(d *sql.Describe) *relation {
	var described *relation
	if d.Table != nil {
		described = p.table(d.Table)
	} else {
		described = p.query(d.Query)
	}
	columns := make([]describedColumn, len(described.fields))
	for i, field := range described.fields {
		columns[i].name, columns[i].kind = field.Name, field.Type.String()
	}
	if n, ok := described.node.(*scanNode); ok && (n.table.Select == nil || n.table.Snapshot.Distant != nil) {
		addColumnDetails(columns, n.table.Snapshot)
	}
	return tabulate(columns, func(c describedColumn) []cell {
		row := []cell{{"col_name", vector.StringOf(c.name)}, {"data_type", vector.StringOf(c.kind)}, {"comment", stated(c.Comment)}}
		if !d.Aspect.Given() {
			return row
		}
		return append(row, []cell{
			{"nullable", vector.BooleanOf(!c.NotNull)}, {"default", stated(c.Default)}, {"generated", stated(c.Generated)},
			{"identity", stated(c.Identity)}, {"partition", vector.BooleanOf(c.partition)},
			{"clustering", vector.BooleanOf(c.clustering)}, {"column_id", stated(c.ID)},
		}...)
	})
}

func addColumnDetails(columns []describedColumn, s *source.Snapshot) {
	d := detailOf(s)
	for i := range columns {
		c := &columns[i]
		if i < len(d.Columns) {
			c.ColumnDetail = d.Columns[i]
		}
		within := func(name string) bool {
			transformed := strings.HasSuffix(name, "("+c.name+")") || strings.HasSuffix(name, ", "+c.name+")")
			return name == c.name || transformed || s.Schema[i].Type.Kind == vector.Struct && strings.HasPrefix(name, c.name+".")
		}
		c.partition, c.clustering = slices.ContainsFunc(d.Partitions, within), slices.ContainsFunc(d.Clustering, within)
	}
}
