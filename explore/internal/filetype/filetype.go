// Package filetype recognises formats by a file's name and first bytes. It knows them all, whichever a build
// can read, so that the lean build tells when the full one is needed, and both choose the same files of a folder.
package filetype

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// The names of the format connectors.
const (
	Parquet = "parquet"
	Vortex  = "vortex"
	Arrow   = "arrow"
	CSV     = "csv"
	JSON    = "json"
	XLSX    = "xlsx"
)

// Type describes a format.
type Type struct {
	Name, Title string
	// Columnar formats hold nothing but tables. The others also serve for notes, settings and summaries.
	Columnar           bool
	extensions, magics []string
}

// All is in the order that settles a tie. assets/src/files/discover.ts repeats the columnar extensions.
var All = []Type{
	{Parquet, "Parquet", true, []string{".parquet", ".parq", ".pq", ".pqt", ".geoparquet"}, []string{"PAR1", "PARE"}},
	{Vortex, "Vortex", true, []string{".vortex", ".vtx"}, []string{"VTXF"}},
	{Arrow, "Arrow", true, []string{".arrow", ".arrows", ".feather", ".ipc"}, []string{"ARROW1", "FEA1", "\xff\xff\xff\xff"}},
	{CSV, "CSV", false, []string{".csv", ".tsv", ".tab", ".psv"}, nil},
	{JSON, "JSON", false, []string{".json", ".jsonl", ".ndjson"}, nil},
	{XLSX, "Excel", false, []string{".xlsx", ".xlsm"}, nil},
}

// The first bytes of containers. An old or encrypted workbook is a compound file.
const (
	ZipMagic      = "PK\x03\x04"
	CompoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

// HeadSize is how many of a file's first bytes the functions here look at.
const HeadSize = 512

func find(wanted func(Type) bool) Type {
	if at := slices.IndexFunc(All, wanted); at >= 0 {
		return All[at]
	}
	return Type{}
}

// Unwrapped returns a name without the extension of a compressor or of encryption.
func Unwrapped(name string) string {
	if extension := path.Ext(name); slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd", ".encrypted"}, strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// ByName returns the format that a name states, or the zero Type.
func ByName(name string) Type {
	extension := strings.ToLower(path.Ext(Unwrapped(name)))
	// Columnar files are compressed inside, and cannot be read through gzip.
	wrapped := Unwrapped(name) != name && !strings.HasSuffix(strings.ToLower(name), ".encrypted")
	return find(func(t Type) bool { return slices.Contains(t.extensions, extension) && (!wrapped || !t.Columnar) })
}

// ByMagic returns the columnar format that starts so, or the zero Type.
func ByMagic(head []byte) Type {
	return find(func(t Type) bool { return startsWith(head, t.magics...) })
}

func startsWith(head []byte, magics ...string) bool {
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// IsZip is also true of a workbook, and of a zip with nothing in it.
func IsZip(head []byte) bool { return startsWith(head, ZipMagic, "PK\x05\x06") }

// MayBeTable is false only for content that no format reads.
func MayBeTable(head []byte) bool {
	const gzip, zstd, zstdSkippable, utf16LE, utf16BE = "\x1f\x8b", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18", "\xff\xfe", "\xfe\xff"
	if ByMagic(head).Name != "" || IsZip(head) || startsWith(head, CompoundMagic, gzip, zstd, zstdSkippable, utf16LE, utf16BE) {
		return true
	}
	// Text has no two zero bytes in a row, even as UTF-16, but for rare characters.
	return bytes.Count(head, []byte{0, 0}) < 2
}

// IsProse reports whether a name is that of a text for people, which would otherwise pass for a table of one column.
func IsProse(name string) bool {
	name = strings.ToLower(path.Base(name))
	extension := path.Ext(name)
	if slices.Contains([]string{"", ".txt"}, extension) {
		return slices.Contains([]string{"readme", "license", "licence", "notice", "copying", "changelog", "authors"}, strings.TrimSuffix(name, extension))
	}
	return slices.Contains([]string{".md", ".rst", ".pdf", ".crc"}, extension)
}

// IsIcebergMetadata reports whether a name is that of an Iceberg table's metadata file.
func IsIcebergMetadata(name string) bool { return strings.HasSuffix(Unwrapped(name), ".metadata.json") }
