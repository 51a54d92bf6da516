package tablename

import (
	"strings"

	"lakeglass/internal/sqltext"
)

// Spark starts the name of every table on a cluster.
const Spark = "spark"

// OnSpark returns what follows Spark in a name, and whether the name starts so.
// The name is in parts, or else is one part as SparkName joins it.
func OnSpark(parts ...string) (rest []string, ok bool) {
	if len(parts) == 1 {
		parts = sqltext.SplitAt(parts[0], '.')
	}
	if len(parts) == 0 || !strings.EqualFold(parts[0], Spark) {
		return nil, false
	}
	return parts[1:], true
}

// SparkName joins a catalog, a schema and a table into the one name that the engine knows the table by.
func SparkName(parts []string) string {
	name := Spark
	for _, part := range parts {
		if strings.ContainsAny(part, ".`") || part != strings.TrimSpace(part) {
			part = sqltext.QuoteName(part)
		}
		name += "." + part
	}
	return name
}
