package parquet

import (
	"strconv"
	"strings"
)

// quirks is what is known of the statistics of the program that wrote a file.
type quirks struct {
	// countsNullParents says that a member's count of NULLs includes the rows
	// where its struct is NULL. The specification does not say that it must.
	countsNullParents bool
	// A file does not say which byte arrays were dictionary arrays in memory, so a fault in those taints them all.
	miscountsCodedNulls bool // ARROW-12513, arrow2 #1414
	missesCodedBounds   bool // apache/arrow #15042
	// misordersUnsigned covers unsigned integers and bytes (arrow-rs #641 and #1532).
	misordersUnsigned bool
	// misordersDecimals covers decimals stored as bytes (apache/arrow #42906, polars #29347).
	misordersDecimals bool
}

// quirksOf reads a name such as "parquet-mr version 1.8.2 (build 1a2b)".
func quirksOf(createdBy string) quirks {
	program, version, _ := strings.Cut(createdBy, " version ")
	major, version, _ := strings.Cut(version, ".")
	minor, _, _ := strings.Cut(version, ".")
	before := func(fixedMajor, fixedMinor int) bool {
		// A version that cannot be read counts as 0.
		x, _ := strconv.Atoi(major)
		y, _ := strconv.Atoi(minor)
		return x < fixedMajor || x == fixedMajor && y < fixedMinor
	}
	switch {
	case program == "parquet-mr":
		return quirks{countsNullParents: true, misordersUnsigned: before(1, 10)}
	case program == "parquet-cpp":
		return quirks{miscountsCodedNulls: true, misordersUnsigned: before(1, 3), misordersDecimals: true}
	case program == "parquet-cpp-arrow":
		return quirks{
			countsNullParents: !before(6, 0), miscountsCodedNulls: before(11, 0),
			missesCodedBounds: !before(6, 0) && before(11, 0), misordersDecimals: before(4, 0),
		}
	case program == "parquet-rs":
		return quirks{countsNullParents: true, misordersUnsigned: before(14, 0)}
	case strings.HasPrefix(program, "Arrow2"):
		return quirks{miscountsCodedNulls: true, misordersDecimals: true}
	case strings.HasPrefix(program, "Polars"):
		return quirks{misordersDecimals: true}
	}
	return quirks{}
}
