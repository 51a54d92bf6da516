//go:build !lean

package expr

// A browser has no zone database, and neither do Windows and small containers.
import _ "time/tzdata" //nolint:depguard // the build tag keeps it out of the first load
