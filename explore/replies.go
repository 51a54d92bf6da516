package explore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
)

// jsonWriter writes replies to the page in the shapes of assets/src/engine/types.ts.
// It stands in for encoding/json, which the first load has no room for.
type jsonWriter struct{ data []byte }

// separate adds the comma that any value or key but the first needs.
func (w *jsonWriter) separate() *jsonWriter {
	if n := len(w.data); n > 0 && w.data[n-1] != '{' && w.data[n-1] != '[' && w.data[n-1] != ':' {
		w.data = append(w.data, ',')
	}
	return w
}

func (w *jsonWriter) raw(s string) *jsonWriter {
	w.data = append(w.data, s...)
	return w
}

func (w *jsonWriter) begin() *jsonWriter          { return w.separate().raw("{") }
func (w *jsonWriter) end() *jsonWriter            { return w.raw("}") }
func (w *jsonWriter) null() *jsonWriter           { return w.separate().raw("null") }
func (w *jsonWriter) key(name string) *jsonWriter { return w.separate().raw(`"` + name + `":`) }

func (w *jsonWriter) number(name string, v int64) *jsonWriter {
	return w.key(name).raw(strconv.FormatInt(v, 10))
}

func (w *jsonWriter) float(name string, v float64) *jsonWriter {
	return w.key(name).raw(strconv.FormatFloat(v, 'f', -1, 64))
}

func (w *jsonWriter) boolean(name string, v bool) *jsonWriter {
	return w.key(name).raw(strconv.FormatBool(v))
}

func (w *jsonWriter) text(name, v string) *jsonWriter {
	w.data = text.AppendJSONString(w.key(name).data, []byte(v))
	return w
}

func (w *jsonWriter) failure(err error) *jsonWriter {
	w.begin().text("message", err.Error()).boolean("cancelled", errors.Is(err, context.Canceled))
	// Only its text is left of an error that came from a worker or was given a place.
	w.boolean("needsFull", !edition.Full && strings.Contains(err.Error(), edition.ErrNeedsFull.Error()))
	if fault, ok := errors.AsType[*SQLError](err); ok {
		w.key("place").begin().number("line", int64(fault.Line)).number("column", int64(fault.Column))
		w.number("start", int64(fault.Start)).number("end", int64(fault.End)).end()
	}
	return w.end()
}

func (w *jsonWriter) columns(columns []Column) *jsonWriter {
	w.key("columns").raw("[")
	for _, c := range columns {
		w.begin().text("name", c.Name).text("type", c.Type).text("family", c.Family).boolean("sortable", c.Sortable).end()
	}
	return w.raw("]")
}

// table writes a table as far as it has loaded, and reports whether more is to come.
func (w *jsonWriter) table(t *openTable) (loading bool) {
	_, versioned := t.table.(source.Versioned)
	_, branching := t.table.(source.Branching)
	w.begin().boolean("versioned", versioned).others(t).boolean("branching", branching)
	snapshot, err := t.table.Preview()
	if err != nil {
		w.text("error", err.Error())
		snapshot = &source.Snapshot{}
	}
	w.snapshot(t.name, snapshot).reading(t).end()
	return snapshot.Pending > 0 || snapshot.Partial
}

// others lists the parts that the page has yet to ask for.
func (w *jsonWriter) others(t *openTable) *jsonWriter {
	keys := make([]string, len(t.others))
	for i, part := range t.others {
		keys[i] = part.Key
	}
	return w.texts("others", keys)
}

func (w *jsonWriter) reading(t *openTable) *jsonWriter {
	reading := t.reading()
	if !edition.Full || len(reading.Settings) == 0 {
		return w
	}
	w.key("reading").begin().key("settings").raw("[")
	for _, setting := range reading.Settings {
		w.begin().text("name", setting.Name).text("value", setting.Value).end()
	}
	w.raw("]").key("options").begin()
	for _, name := range slices.Sorted(maps.Keys(t.listing.Options)) {
		w.data = append(text.AppendJSONString(w.separate().data, []byte(name)), ':')
		w.data = text.AppendJSONString(w.data, []byte(t.listing.Options[name]))
	}
	w.end().number("malformedRows", reading.MalformedRows).key("malformed").raw("[")
	for _, row := range reading.Malformed {
		w.begin().text("file", row.File).number("line", row.Line).text("reason", row.Reason).text("text", row.Text).end()
	}
	return w.raw("]").end()
}

func (w *jsonWriter) snapshot(name string, snapshot *source.Snapshot) *jsonWriter {
	info, pending := describe(name, snapshot), snapshot.Pending
	if snapshot.Detail != nil {
		w.key("detail").detail(snapshot.Detail)
	}
	w.text("name", info.Name).columns(info.Columns).number("rows", info.Rows).number("bytes", info.Bytes)
	w.number("files", int64(info.Files+pending)).number("filesLoaded", int64(info.Files)).boolean("loading", pending > 0 || snapshot.Partial)
	w.key("skipped").raw("[")
	for _, skipped := range info.Skipped {
		w.begin().text("path", skipped.Path).text("reason", skipped.Reason).end()
	}
	return w.raw("]").texts("notices", snapshot.Notices)
}

func (w *jsonWriter) detail(d *source.Detail) *jsonWriter {
	modified := ""
	if !d.Modified.IsZero() {
		modified = d.Modified.UTC().Format(time.RFC3339Nano)
	}
	// assets/src/engine/version.ts draws the same line.
	if w.begin(); d.Version >= 1e15 || d.Version < source.Unknown {
		w.text("version", strconv.FormatInt(d.Version, 10))
	} else if d.Version != source.Unknown {
		w.number("version", d.Version)
	}
	w.text("time", modified).text("clock", d.Clock)
	w.text("description", d.Description).texts("partitions", d.Partitions).texts("clustering", d.Clustering).texts("features", d.Features)
	w.properties("constraints", d.Constraints).properties("properties", d.Properties).key("columns").raw("[")
	for _, c := range d.Columns {
		w.begin().text("comment", c.Comment).text("default", c.Default).text("generated", c.Generated)
		w.text("identity", c.Identity).boolean("notNull", c.NotNull).end()
	}
	return w.raw("]").end()
}

func (w *jsonWriter) properties(name string, properties []source.Property) *jsonWriter {
	w.key(name).raw("[")
	for _, p := range properties {
		w.begin().text("name", p.Name).text("value", p.Value).end()
	}
	return w.raw("]")
}

func (w *jsonWriter) texts(name string, values []string) *jsonWriter {
	w.key(name).raw("[")
	for _, v := range values {
		w.data = text.AppendJSONString(w.separate().data, []byte(v))
	}
	return w.raw("]")
}

func (w *jsonWriter) total(r *Result) *jsonWriter {
	if rows, all := r.cursor.Known(); all {
		return w.number("total", rows)
	}
	return w.key("total").null()
}

func (w *jsonWriter) stats(s Stats) *jsonWriter {
	w.key("stats").begin().number("rows", s.Rows).number("bytesRead", s.BytesRead).number("bytesTotal", s.BytesTotal)
	w.number("bytesDownloaded", s.BytesDownloaded).number("bytesSaved", s.BytesSaved).number("bytesSpilled", s.BytesSpilled)
	w.number("filesRead", int64(s.FilesRead)).number("filesSkipped", int64(s.FilesSkipped))
	w.number("rowGroupsRead", int64(s.RowGroupsRead)).number("rowGroupsSkipped", int64(s.RowGroupsSkipped))
	return w.boolean("fromMetadata", s.FromMetadata).float("elapsedMs", s.ElapsedMs).ranOn(s.RanOn).end()
}

func (w *jsonWriter) ranOn(where string) *jsonWriter {
	if edition.Full {
		w.text("ranOn", where)
	}
	return w
}

func (w *jsonWriter) progress(r *Result) *jsonWriter {
	stats := r.Stats()
	return w.begin().float("fraction", r.Progress()).number("rowsSoFar", stats.Rows).stats(stats).end()
}
