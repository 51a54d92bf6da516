package sample

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A reading is one row. Pointers are NULL while a sensor is out.
type reading struct {
	ID         int64       `parquet:"reading_id,delta"`
	MeasuredAt time.Time   `parquet:"measured_at,timestamp(microsecond),delta"`
	Lake       string      `parquet:"lake,dict"`
	Country    string      `parquet:"country,dict"`
	Buoy       string      `parquet:"buoy,dict"`
	Water      *float64    `parquet:"water_temp_c,dict"`
	Air        float64     `parquet:"air_temp_c,dict"`
	PH         int32       `parquet:"ph,decimal(2:4),dict"`
	Frozen     bool        `parquet:"frozen"`
	Sky        string      `parquet:"sky,dict"`
	Wind       *wind       `parquet:"wind"`
	Profile    []layer     `parquet:"profile,list"`
	Alerts     []string    `parquet:"alerts,list"`
	Battery    int32       `parquet:"battery_pct,dict"`
	ServicedOn int32       `parquet:"serviced_on,date,dict"`
	Note       *string     `parquet:"note,dict"`
	Position   coordinates `parquet:"position"`
	Oxygen     *float64    `parquet:"oxygen_mg_l,dict"`

	// Row tracking's hidden columns, set in a row that came from another file.
	RowID      *int64 `parquet:"_row-id-col"`
	RowVersion *int64 `parquet:"_row-commit-version-col,dict"`
}

const rowIDColumn, rowVersionColumn = "_row-id-col", "_row-commit-version-col"

type wind struct {
	Speed float64 `parquet:"speed_ms,dict"`
	From  string  `parquet:"direction,dict"`
}

type layer struct {
	Depth       int32   `parquet:"depth_m,dict"`
	Temperature float64 `parquet:"temp_c,dict"`
}

type coordinates struct {
	Latitude  float64 `parquet:"lat,dict"`
	Longitude float64 `parquet:"lon,dict"`
}

// An object is part of the log's JSON.
type object = map[string]any

func field(name string, kind any, comment string) object {
	metadata := object{}
	if comment != "" {
		metadata["comment"] = comment
	}
	return object{"name": name, "type": kind, "nullable": name != "reading_id", "metadata": metadata}
}

func structOf(fields ...object) object { return object{"type": "struct", "fields": fields} }

func arrayOf(element any) object {
	return object{"type": "array", "elementType": element, "containsNull": true}
}

var (
	firstColumns = []object{
		field("reading_id", "long", "Unique, and in order of time"),
		field("measured_at", "timestamp", "Every third hour"),
		field("lake", "string", ""),
		field("country", "string", "Where the buoy is moored"),
		field("buoy", "string", "Each lake has three"),
		field("water_temp_c", "double", "At the surface; NULL while the thermometer is out"),
		field("air_temp_c", "double", "Two metres above the water"),
		field("ph", "decimal(4,2)", ""),
		field("frozen", "boolean", ""),
		field("sky", "string", "clear, cloudy, rain or snow"),
		field("wind", structOf(field("speed_ms", "double", ""), field("direction", "string", "")), "NULL while the vane is out"),
		field("profile", arrayOf(structOf(field("depth_m", "integer", ""), field("temp_c", "double", ""))), "Water temperature by depth"),
		field("alerts", arrayOf("string"), ""),
		field("battery_pct", "integer", ""),
		field("serviced_on", "date", "The crew's last visit"),
		field("note", "string", "From the crew or a review"),
		field("position", structOf(field("lat", "double", ""), field("lon", "double", "")), ""),
	}
	oxygenColumn = field("oxygen_mg_l", "double", "Dissolved oxygen, measured since May 2025")
)

// statsColumns are those that newStats covers.
const statsColumns = "reading_id,measured_at,lake,buoy,water_temp_c,air_temp_c,ph"

// stats is what the log says of a file.
type stats struct {
	Records int    `json:"numRecords"`
	Min     object `json:"minValues"`
	Max     object `json:"maxValues"`
	Nulls   object `json:"nullCount"`
	Tight   bool   `json:"tightBounds"`
}

func newStats(rows []reading) stats {
	s := stats{Records: len(rows), Min: object{}, Max: object{}, Nulls: object{}, Tight: true}
	bound(s, rows, "reading_id", func(r reading) *int64 { return &r.ID })
	bound(s, rows, "measured_at", func(r reading) *string { return new(r.MeasuredAt.Format("2006-01-02T15:04:05.000Z")) })
	bound(s, rows, "lake", func(r reading) *string { return &r.Lake })
	bound(s, rows, "buoy", func(r reading) *string { return &r.Buoy })
	bound(s, rows, "water_temp_c", func(r reading) *float64 { return r.Water })
	bound(s, rows, "air_temp_c", func(r reading) *float64 { return &r.Air })
	bound(s, rows, "ph", func(r reading) *float64 { return new(float64(r.PH) / 100) })
	return s
}

func bound[T cmp.Ordered](s stats, rows []reading, column string, value func(reading) *T) {
	var values []T
	for _, row := range rows {
		if v := value(row); v != nil {
			values = append(values, *v)
		}
	}
	if s.Nulls[column] = len(rows) - len(values); len(values) > 0 {
		s.Min[column], s.Max[column] = slices.Min(values), slices.Max(values)
	}
}

// asJSON takes only this package's own values, which always encode.
func asJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprint("sample: ", err))
	}
	return string(text)
}
