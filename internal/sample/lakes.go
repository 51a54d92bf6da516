package sample

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const hoursApart = 3

type lake struct {
	name, country, code string
	position            coordinates
	// The year's mean air temperature, and how far summer lies above it.
	mean, swing float64
}

var lakes = []lake{
	{"Superior", "United States", "SUP", coordinates{47.5, -87.5}, 4, 15},
	{"Léman", "Switzerland", "LEM", coordinates{46.45, 6.55}, 11, 10},
	{"Victoria", "Tanzania", "VIC", coordinates{-1.6, 32.9}, 24, 1},
	{"Biwa", "Japan", "BIW", coordinates{35.33, 136.15}, 15, 12},
	{"Titicaca", "Peru", "TIT", coordinates{-15.75, -69.55}, 10, 3},
	{"Vättern", "Sweden", "VAT", coordinates{58.3, 14.55}, 6, 11},
	{"Taupō", "New Zealand", "TAU", coordinates{-38.8, 175.9}, 12, 6},
	{"Tahoe", "United States", "TAH", coordinates{39.1, -120.03}, 8, 10},
	{"Þingvallavatn", "Iceland", "THI", coordinates{64.18, -21.14}, 3, 8},
	{"Great Slave", "Canada", "GSL", coordinates{61.6, -114.2}, -3, 21},
	{"Garda", "Italy", "GAR", coordinates{45.58, 10.63}, 14, 11},
	{"Malawi", "Malawi", "MAL", coordinates{-12.2, 34.4}, 25, 3},
}

var (
	compass = []string{"N", "NE", "E", "SE", "S", "SW", "W", "NW"}
	notes   = []string{
		"Cleaned algae off the sensors", "Recalibrated the pH probe", "Replaced the mooring line",
		"Gulls on the solar panel, again", "Checked the hull; no leaks", `Reset after a "low signal" warning`,
	}
)

// A buoy carries the state that makes one reading resemble the last.
type buoy struct {
	lake     lake
	name     string
	position coordinates
	depths   []int32
	random   *rand.Rand

	weather, breeze, heading float64
	charge                   float64
	servicedOn               int32
	thermometerOut, vaneOut  bool
}

func moorBuoys(random *rand.Rand) []*buoy {
	var buoys []*buoy
	for number := 1; number <= 3; number++ {
		for _, lake := range lakes {
			buoys = append(buoys, &buoy{
				lake: lake,
				name: fmt.Sprintf("%s-%d", lake.code, number),
				position: coordinates{
					Latitude:  round(lake.position.Latitude+0.02*random.Float64(), 4),
					Longitude: round(lake.position.Longitude+0.02*random.Float64(), 4),
				},
				depths:     []int32{5, 20, 60}[:4-number],
				random:     random,
				weather:    3 * random.NormFloat64(),
				breeze:     random.NormFloat64(),
				heading:    8 * random.Float64(),
				charge:     40 + 60*random.Float64(),
				servicedOn: epochDay(time.Date(2024, time.December, 1+random.IntN(30), 0, 0, 0, 0, time.UTC)),
			})
		}
	}
	return buoys
}

func (b *buoy) measure(id int64, at time.Time) reading {
	var note *string
	for range hoursApart {
		note = cmp.Or(b.advance(at), note)
	}
	localHour := float64(at.Hour()) + b.position.Longitude/15
	daylight := math.Cos(2 * math.Pi * (localHour - 14) / 24)
	air := b.seasonal(at, 0) + 3*daylight + b.weather
	// Water follows the air a month late, and barely feels the weather.
	water := b.seasonal(at, 30) + 1 + 0.3*daylight + 0.1*b.weather
	frozen := water < 0
	water = max(water, 0)
	speed := math.Abs(4 + 3*b.breeze)

	row := reading{
		ID: id, MeasuredAt: at, Lake: b.lake.name, Country: b.lake.country, Buoy: b.name, Position: b.position,
		Air: round(air, 1), PH: int32(740 + 3*water + 8*daylight), Frozen: frozen, Sky: b.sky(air),
		Battery: int32(b.charge), ServicedOn: b.servicedOn, Note: note,
	}
	if !b.thermometerOut {
		row.Water = new(round(water, 1))
		deep := max(4, b.lake.mean-b.lake.swing/2)
		for _, depth := range b.depths {
			row.Profile = append(row.Profile, layer{depth, round(deep+(water-deep)*math.Exp(-float64(depth)/20), 1)})
		}
	}
	if at.Month() >= time.May {
		// Cold water holds more.
		row.Oxygen = new(round(468/(31.6+water), 1))
	}
	if !b.vaneOut {
		row.Wind = &wind{round(speed, 1), compass[int(math.Abs(b.heading))%len(compass)]}
	}
	if speed > 10 {
		row.Alerts = append(row.Alerts, "high waves")
	}
	if water > 26 {
		row.Alerts = append(row.Alerts, "algae")
	}
	if b.charge < 20 {
		row.Alerts = append(row.Alerts, "low battery")
	}
	return row
}

// advance moves on by an hour. It returns the crew's note if they came by.
func (b *buoy) advance(at time.Time) *string {
	b.weather = 0.98*b.weather + 0.6*b.random.NormFloat64()
	b.breeze = 0.95*b.breeze + 0.3*b.random.NormFloat64()
	b.heading += 0.2 * b.random.NormFloat64()
	b.charge -= 0.07
	b.thermometerOut = b.thermometerOut || b.random.IntN(8000) == 0
	b.vaneOut = b.vaneOut || b.random.IntN(4000) == 0
	if b.charge > 8 && b.random.IntN(600) != 0 {
		return nil
	}
	b.charge, b.servicedOn, b.thermometerOut, b.vaneOut = 100, epochDay(at), false, false
	return &notes[b.random.IntN(len(notes))]
}

// seasonal is the usual air temperature some days before the given time.
func (b *buoy) seasonal(at time.Time, daysEarlier int) float64 {
	const warmestNorthernDay = 200
	summer := math.Cos(2 * math.Pi * float64(at.YearDay()-daysEarlier-warmestNorthernDay) / 365)
	return b.lake.mean + math.Copysign(b.lake.swing, b.position.Latitude)*summer
}

func (b *buoy) sky(air float64) string {
	switch {
	case b.weather > 0:
		return "clear"
	case b.weather > -3:
		return "cloudy"
	case air < 0:
		return "snow"
	default:
		return "rain"
	}
}

func opposite(direction string) string {
	return compass[(slices.Index(compass, direction)+len(compass)/2)%len(compass)]
}

func epochDay(at time.Time) int32 {
	return int32(at.Unix() / (24 * 60 * 60))
}

func round(value float64, digits int) float64 {
	scale := math.Pow10(digits)
	// Passing through an integer turns -0 into 0.
	return float64(int64(math.Round(value*scale))) / scale
}
