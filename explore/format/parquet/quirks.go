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
	// missesCodedNulls says that dictionary arrays got a count of 0 (ARROW-12513).
	missesCodedNulls bool
	// misordersUnsigned says that unsigned integers and bytes were compared as signed (PARQUET-686).
	misordersUnsigned bool
	// misordersDecimals says that decimals stored as bytes were not compared as numbers (PARQUET-1655).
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
	switch program {
	case "parquet-mr":
		return quirks{countsNullParents: true, misordersUnsigned: before(1, 10)}
	case "parquet-cpp":
		return quirks{missesCodedNulls: true, misordersUnsigned: before(1, 3), misordersDecimals: true}
	case "parquet-cpp-arrow":
		return quirks{countsNullParents: !before(6, 0), missesCodedNulls: before(6, 0), misordersDecimals: before(4, 0)}
	case "parquet-rs":
		return quirks{countsNullParents: true}
	}
	return quirks{}
}
