// Package sample makes the page's sample: a Delta table with a year of made-up
// readings from buoys on lakes, and the history of their loading and correction.
package sample

import (
	"fmt"
	"math/rand/v2"
	"testing/fstest"
	"time"
)

// Name is the table's, and its folder's.
const Name = "lake_readings"

const description = "Readings from 36 buoys on 12 lakes. Synthetic data: no reading was measured."

// The jobs that write the table.
const ingest, review, reports, upkeep = "buoy-ingest", "quality-review", "report-export", "table-upkeep"

// Files returns the table's folder, the same on every run.
func Files() (fstest.MapFS, error) {
	y := year{fleet: moorBuoys(rand.New(rand.NewPCG(1, 1)))}
	y.table = create(occasion{day(time.January, 2).Add(9 * time.Hour), upkeep, ""})
	y.firstQuarter()
	y.secondQuarter()
	y.secondHalf()
	return y.folder, y.err
}

// A year tells the table's story.
type year struct {
	*table
	fleet  []*buoy
	lastID int64
	// unsent is what the buoys measured and the table still lacks.
	unsent []reading
}

func (y *year) firstQuarter() {
	y.loadMonth(time.January, nil)
	y.addConstraint(occasion{afternoon(time.February, 4), review, ""}, "ph_on_scale", "ph BETWEEN 0 AND 14")
	y.loadMonth(time.February, nil)
	y.update(occasion{afternoon(time.March, 11), review, "The thermometer on VIC-1 read 0.4 °C too high until it was replaced"},
		between("VIC-1", day(time.January, 1), day(time.January, 15)), func(row *reading) {
			if row.Water != nil {
				row.Water = new(round(*row.Water-0.4, 1))
			}
			row.Note = new("Corrected for drift")
		})
	y.loadMonth(time.March, nil)
	y.delete(occasion{afternoon(time.April, 8), review, "GAR-3 was ashore for repairs"}, between("GAR-3", day(time.March, 10), day(time.March, 15)))
	y.optimize(occasion{afternoon(time.April, 20), upkeep, ""})
}

func (y *year) secondQuarter() {
	y.loadMonth(time.April, nil)
	y.addColumn(occasion{afternoon(time.May, 2), upkeep, "Every buoy now has an oxygen probe"}, oxygenColumn)
	y.loadMonth(time.May, between("TAH-2", day(time.May, 12), day(time.May, 19)).holds)
	misaligned := between("TAH-2", day(time.May, 19), day(time.June, 1))
	y.merge(occasion{afternoon(time.June, 9), review, "Read the memory card of TAH-2, which a storm silenced for a week and turned around"},
		func(row *reading) fate {
			if !misaligned.holds(row) || row.Wind == nil {
				return kept
			}
			row.Wind = &wind{row.Wind.Speed, opposite(row.Wind.From)}
			return updated
		}, y.takeUnsent())
	y.loadMonth(time.June, nil)
	june := condition{"measured_at >= '2025-06-01'", func(row *reading) bool { return !row.MeasuredAt.Before(day(time.June, 1)) }}
	y.update(occasion{afternoon(time.July, 3), reports, "Prepare the June report"}, june, func(row *reading) { row.Air = round(row.Air*9/5+32, 1) })
	y.undo(occasion{day(time.July, 4).Add(8*time.Hour + 47*time.Minute), review, "The report job wrote Fahrenheit into the table, not into its own copy"})
}

func (y *year) secondHalf() {
	y.loadMonth(time.July, nil)
	y.loadMonth(time.August, nil)
	y.delete(occasion{afternoon(time.September, 16), review, "LEM-2 broke its mooring and drifted"}, between("LEM-2", day(time.August, 21), day(time.August, 24)))
	for month := time.September; month < time.December; month++ {
		y.loadMonth(month, nil)
	}
	const nextJanuary = time.December + 1
	y.loadMonth(time.December, between("GSL-1", day(time.December, 31), day(nextJanuary, 1)).holds)
	drifting := between("LEM-2", day(time.August, 24), day(time.August, 25))
	overcorrected := between("VIC-1", day(time.January, 1), day(time.January, 4))
	y.merge(occasion{afternoon(nextJanuary, 9), review, "Year-end review"}, func(row *reading) fate {
		switch {
		case drifting.holds(row):
			return deleted
		case overcorrected.holds(row) && row.Water != nil:
			row.Water, row.Note = new(round(*row.Water+0.3, 1)), new("The drift had barely begun")
			return updated
		}
		return kept
	}, y.takeUnsent())
}

// loadMonth appends a month on the night after it, less the readings that were lost on the way.
func (y *year) loadMonth(month time.Month, lost func(*reading) bool) {
	var arrived []reading
	for _, row := range y.measure(month) {
		if lost != nil && lost(&row) {
			y.unsent = append(y.unsent, row)
		} else {
			arrived = append(arrived, row)
		}
	}
	y.load(occasion{day(month+1, 1).Add(2 * time.Hour), ingest, fmt.Sprint("Readings for ", month)}, arrived)
}

func (y *year) measure(month time.Month) (rows []reading) {
	for at := day(month, 1); at.Month() == month; at = at.Add(hoursApart * time.Hour) {
		for _, buoy := range y.fleet {
			y.lastID++
			rows = append(rows, buoy.measure(y.lastID, at))
		}
	}
	return rows
}

func (y *year) takeUnsent() (rows []reading) {
	rows, y.unsent = y.unsent, nil
	return rows
}

func day(month time.Month, number int) time.Time {
	return time.Date(2025, month, number, 0, 0, 0, 0, time.UTC)
}

func afternoon(month time.Month, number int) time.Time {
	return day(month, number).Add(14*time.Hour + time.Duration(7*number)*time.Minute)
}

func between(buoy string, from, until time.Time) condition {
	return condition{
		fmt.Sprintf("buoy = '%s' AND measured_at >= '%s' AND measured_at < '%s'", buoy, from.Format(time.DateOnly), until.Format(time.DateOnly)),
		func(row *reading) bool {
			return row.Buoy == buoy && !row.MeasuredAt.Before(from) && row.MeasuredAt.Before(until)
		},
	}
}
