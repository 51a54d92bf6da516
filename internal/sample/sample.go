// Package sample writes the page's sample table: a year of made-up hourly readings from buoys on lakes.
package sample

import (
	"io"
	"math/rand/v2"
	"time"

	"github.com/parquet-go/parquet-go"
)

// A reading is one row. Pointers are NULL while a sensor is out.
type reading struct {
	ID         int64       `parquet:"reading_id,delta"`
	MeasuredAt time.Time   `parquet:"measured_at,timestamp(millisecond),delta"`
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
}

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

// Write writes the table as Parquet, the same on every run. Rows are in order of time
// with a row group for each month, so that a filter on time shows row groups being skipped.
func Write(w io.Writer) error {
	writer := parquet.NewGenericWriter[reading](w,
		parquet.Compression(&parquet.Zstd),
		parquet.PageBufferSize(64<<10),
		parquet.CreatedBy("lakeglass sample", "1", "1"),
		parquet.KeyValueMetadata("description", "Synthetic data. No reading was measured."),
	)
	buoys := moorBuoys(rand.New(rand.NewPCG(1, 1)))
	rows := make([]reading, len(buoys))
	var id int64
	for month := time.January; month <= time.December; month++ {
		for hour := time.Date(2025, month, 1, 0, 0, 0, 0, time.UTC); hour.Month() == month; hour = hour.Add(time.Hour) {
			for i, buoy := range buoys {
				id++
				rows[i] = buoy.measure(id, hour)
			}
			if _, err := writer.Write(rows); err != nil {
				return err
			}
		}
		if err := writer.Flush(); err != nil {
			return err
		}
	}
	return writer.Close()
}
