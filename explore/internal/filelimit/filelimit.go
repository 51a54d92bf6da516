// Package filelimit holds what every file format refuses, and the means to test a size
// that a file states before anything is allocated for it. docs/limits.md states the limits.
package filelimit

import (
	"fmt"

	"lakeglass/explore/internal/memory"
)

// Limits in bytes.
const (
	// Footer is also the limit on the metadata of one Arrow message.
	Footer = 256 << 20
	// Page holds before and after decompressing. A writer that puts a thousand images in one page comes near it.
	Page = 1536 << 20
	// Record is a row of CSV, JSON or a sheet.
	Record = 64 << 20
)

// Limits on counts.
const (
	// Rows bounds a file, since the engine plans a piece of work for every few million that it states.
	Rows = 1 << 36
	// Values bounds what has to be decoded at once: the lists of one page or batch, a dictionary, the ends of runs.
	Values = 1 << 28
	// Tables bounds the sheets of a workbook and the tables of a zip.
	Tables = 10_000
)

// CheckSize refuses a part of a file, such as "its footer", that takes more bytes than a limit.
func CheckSize(part string, size, limit int64) error {
	if size <= limit {
		return nil
	}
	return fmt.Errorf("%s takes %s, which is over the limit of %s", part, memory.Size(size), memory.Size(limit))
}

// CheckCount refuses a part of a file that has more of some things than a limit.
func CheckCount(part string, count int64, things string, limit int64) error {
	if count <= limit {
		return nil
	}
	return fmt.Errorf("%s has %d %s, which is over the limit of %d", part, count, things, limit)
}
