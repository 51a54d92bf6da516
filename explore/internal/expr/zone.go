package expr

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"lakeglass/explore/internal/vector"
)

func zoneFunctions() []function {
	utc := word("UTC")
	return []function{
		define("from_utc_timestamp(x, zone)", "What clocks in a zone read at the instant x. A zone is a name, such as `'Europe/Oslo'`, or an offset.",
			checking(1, findZone, resolveZones), bindZones).failing(),
		define("to_utc_timestamp(x, zone)", "The instant at which clocks in a zone read x. Where clocks change, the offset before the change counts.",
			checking(1, findZone, resolveZones), bindZones).failing(),
		define("convert_timezone([from,] to, x)", "A `timestamp_ntz` of one zone, by default UTC, as one of another.",
			func(name string, args []*Expr) (*Expr, error) {
				return checking(0, findZone, checking(1, findZone, resolveZones))(name, append([]*Expr{utc}, args...)[len(args)-2:])
			}, bindZones).failing(),
		composed("current_timezone()", "`'UTC'`", func(*composer, []*Expr) *Expr { return utc }),
	}
}

// zonePlaces returns where a call has its timestamp and its two zones, with -1 for UTC.
func zonePlaces(name string) (x, from, to int) {
	switch name {
	case "from_utc_timestamp":
		return 0, -1, 1
	case "to_utc_timestamp":
		return 0, 1, -1
	}
	return 2, 0, 1
}

func resolveZones(name string, args []*Expr) (*Expr, error) {
	x, _, _ := zonePlaces(name)
	t := vector.TimestampOf(vector.Micros, x == 0)
	if args[x].Type.Kind == vector.Timestamp {
		t.Unit = args[x].Type.Unit
	}
	params := []*vector.Type{stringType, stringType, stringType}
	params[x] = t
	return typed(t, params...)(name, args)
}

func bindZones(e *Expr) evaluator {
	x, from, to := zonePlaces(e.Name)
	source, target := lastCompiled[*time.Location]{compile: findZone}, lastCompiled[*time.Location]{compile: findZone}
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		days, nanos := splitMoment(args[x])
		if from >= 0 {
			zone, err := source.of(args[from].Bytes)
			if err != nil {
				return vector.Scalar{}, err
			}
			nanos -= offsetOfLocal(zone, days, nanos)
		}
		if to >= 0 {
			zone, err := target.of(args[to].Bytes)
			if err != nil {
				return vector.Scalar{}, err
			}
			nanos += offsetAt(zone, days, nanos)
		}
		return momentOf(days, nanos, t)
	})
}

// offsetAt returns a zone's nanoseconds east of Greenwich at an instant.
func offsetAt(zone *time.Location, days, nanos int64) int64 {
	_, seconds := time.Unix(days*(nanosPerDay/nanosPerSecond), nanos).In(zone).Zone()
	return int64(seconds) * nanosPerSecond
}

// offsetOfLocal does the same for a reading of the zone's clocks. One that is skipped or comes twice takes the earlier offset.
func offsetOfLocal(zone *time.Location, days, nanos int64) int64 {
	before, after := offsetAt(zone, days-1, nanos), offsetAt(zone, days+1, nanos)
	if before != after && offsetAt(zone, days, nanos-before) != before && offsetAt(zone, days, nanos-after) == after {
		return after
	}
	return before
}

// shortZones are the old abbreviations that Java still takes for zones.
//
//nolint:misspell // ECT is one of them
const shortZones = `ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo
	AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns CST=America/Chicago
	CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris IET=America/Indiana/Indianapolis IST=Asia/Kolkata JST=Asia/Tokyo
	MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico
	PST=America/Los_Angeles SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh EST=-05:00 MST=-07:00 HST=-10:00`

func longZone(name string) string {
	if len(name) != 3 {
		return name
	}
	for entry := range strings.FieldsSeq(shortZones) {
		if short, long, _ := strings.Cut(entry, "="); short == name {
			return long
		}
	}
	return name
}

// loadedZones holds *time.Location by name, since a column may name another zone in each row.
var loadedZones sync.Map

func findZone(name string) (*time.Location, error) {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	full := longZone(name)
	r := reader{rest: []byte(full)}
	if offset := r.zone(); r.finished() && strings.TrimSpace(full) != "" {
		return time.FixedZone(full, int(offset/nanosPerSecond)), nil
	}
	// Local, and the system's files in lower case, would make the answer depend on the machine.
	if full != "" && full != "Local" && full[0] >= 'A' && full[0] <= 'Z' && !strings.Contains(full, ".") && !strings.Contains(full, "//") {
		if zone, err := time.LoadLocation(full); err == nil {
			loadedZones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("no time zone %q; write a name such as 'Europe/Oslo' or an offset such as '+01:00'", name)
}
