package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// fileFormats are the providers that Spark scans in an order that follows from the files' names and sizes.
var fileFormats = strings.Fields("delta parquet orc csv json avro text")

// table is a table or view without versions.
type table struct {
	link source.Cluster
	// name is for messages, and path is the quoted name on the cluster.
	name, path string
	latest     *source.Snapshot
}

func (t *table) Snapshot(context.Context) (*source.Snapshot, error) { return t.latest, nil }
func (t *table) Preview() (*source.Snapshot, error)                 { return t.latest, nil }
func (t *table) Close()                                             {}

// Open describes a table. A Delta table is source.Versioned, and stays at the version that is the latest now.
func Open(ctx context.Context, link source.Cluster, name string, parts []string) (source.Table, error) {
	t := table{link: link, name: name, path: sqltext.QuotePath(parts...)}
	rows, _, err := records(ctx, link, "DESCRIBE TABLE EXTENDED "+t.path)
	if err != nil {
		return nil, err
	}
	d := readDescription(rows)
	if d.provider == "delta" {
		return openDelta(ctx, t, d.comments)
	}
	t.latest, err = t.snapshot(ctx, t.path, slices.Contains(fileFormats, d.provider), &source.Detail{Format: d.provider, Version: source.Unknown}, d.comments)
	if d.provider == "iceberg" {
		return &icebergTable{t}, err
	}
	return &t, err
}

type description struct {
	provider string
	comments map[string]string
}

// readDescription takes the rows of DESCRIBE TABLE EXTENDED: the columns, and then sections under headings.
func readDescription(rows []record) description {
	d, section := description{comments: map[string]string{}}, ""
	for _, row := range rows {
		switch name := row.text("col_name"); {
		case strings.HasPrefix(name, "# ") && row.text("data_type") == "":
			section = name
		case section == "":
			d.comments[name] = row.text("comment")
		case section == "# Detailed Table Information" && name == "Provider":
			d.provider = strings.ToLower(row.text("data_type"))
		}
	}
	return d
}

func (t *table) snapshot(ctx context.Context, from string, inFileOrder bool, detail *source.Detail, comments map[string]string) (*source.Snapshot, error) {
	schema, err := schemaOf(ctx, t.link, from)
	if err != nil {
		return nil, err
	}
	detail.Columns = nil
	for _, field := range schema {
		detail.Columns = append(detail.Columns, source.ColumnDetail{Comment: comments[field.Name]})
	}
	return distant(schema, source.Distant{From: from, InFileOrder: inFileOrder}, detail), nil
}

func distant(schema []vector.Field, where source.Distant, detail *source.Detail) *source.Snapshot {
	return &source.Snapshot{
		Schema: schema, Distant: &where, Detail: detail,
		Unlisted: source.Unknown, Totals: &source.Totals{Rows: source.Unknown, Bytes: source.Unknown},
	}
}

// icebergTable leaves it to Spark to find a version.
type icebergTable struct{ table }

var _ source.Branching = (*icebergTable)(nil)

func (t *icebergTable) Branching()                               {}
func (t *icebergTable) Refresh(context.Context) error            { return nil }
func (t *icebergTable) Readable(context.Context) (string, error) { return "", t.noHistory() }

func (t *icebergTable) History(context.Context) (*source.History, error) { return nil, t.noHistory() }

func (t *icebergTable) Changes(context.Context, source.ChangeRequest) (*source.ChangeLog, error) {
	return nil, t.noHistory()
}

func (t *icebergTable) noHistory() error {
	return fmt.Errorf("through Spark, only Delta tables show their history and changes; SELECT * FROM %s.snapshots lists this one's versions", t.name)
}

func (t *icebergTable) At(ctx context.Context, point source.Point) (*source.Snapshot, error) {
	from := fmt.Sprintf("%s VERSION AS OF %d", t.path, point.Version)
	if point.ByTime {
		from = t.path + " TIMESTAMP AS OF " + sqltext.QuoteText(spellTime(point.Time))
	} else if point.Ref != "" {
		from = t.path + " VERSION AS OF " + sqltext.QuoteText(point.Ref)
	}
	return t.snapshot(ctx, from, false, new(*t.latest.Detail), nil)
}

// List names what a SHOW of CATALOGS, SCHEMAS, TABLES or VIEWS finds in a catalog or schema, or else in the current one.
func List(ctx context.Context, link source.Cluster, what string, in []string) (names []string, err error) {
	statement := "SHOW " + what
	if len(in) > 0 {
		statement += " IN " + sqltext.QuotePath(in...)
	}
	rows, schema, err := records(ctx, link, statement)
	for _, row := range rows {
		// Tables and views follow their namespace.
		name := row.text(schema[min(1, len(schema)-1)].Name)
		if parts := sqltext.SplitAt(name, '.'); what == "SCHEMAS" && len(parts) == 1 {
			name = parts[0] // Spark quotes an odd one
		}
		if row.number("isTemporary") != 1 {
			names = append(names, name)
		}
	}
	return names, err
}
