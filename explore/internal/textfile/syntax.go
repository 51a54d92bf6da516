// Package textfile makes a format of a syntax for records in text. It decompresses, surveys a
// file in pieces, numbers its lines, keeps track of malformed records, and serves its chunks.
package textfile

import (
	"bytes"
	"context"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// Syntax is a way of writing records. The text that it sees is never compressed or UTF-16, and has no byte order mark.
type Syntax interface {
	Name() string
	// Claims gets a name in lower case, less the extension of any compression.
	Claims(name string) bool
	// Detect returns a *source.ForeignError if the text is something else.
	Detect(head Head, options source.Options) (Dialect, error)
	DecodeDialect(r *wire.Reader) Dialect
}

// Head is the start of a file. Text has memory.Slack spare capacity, here and below.
type Head struct {
	Text []byte
	// Whole says that the file ends here, and Claimed that the syntax claims its name.
	Whole, Claimed bool
	Memory         *memory.Account
}

// Dialect is how one file is written, and what its records have shown so far. It never changes.
type Dialect interface {
	Encode(w *wire.Writer)
	// Start is where the first record is, and the number of line ends before it.
	Start() (offset, lines int)
	// Survey reads the whole records at the start of a piece, and returns the dialect that also knows their values.
	Survey(ctx context.Context, p *Piece) (Dialect, error)
	// Merge returns what two dialects know together. Both may have seen the same records.
	Merge(later Dialect) Dialect
	Describe() (Description, error)
	// Parse takes the bytes that one Survey has used, and leaves out the same records.
	Parse(ctx context.Context, text []byte, rows int, memory *memory.Account) (Records, error)
}

// Splittable is a Dialect whose files several workers can survey at once.
type Splittable interface {
	// Guess returns where a record most likely starts in text that starts anywhere, or -1. A wrong guess only costs time.
	Guess(text []byte) int
}

// Retypable is a Dialect that can give a column as it is spelled.
type Retypable interface {
	AsText(column string) Dialect
}

type Description struct {
	Schema   []vector.Field
	Settings []source.Setting
	Notices  []string
}

// Records are those of one chunk. Columns may be read concurrently.
type Records interface {
	// Read makes a vector of some rows, which are ascending. The vector starts empty, in the column's type. A struct must be flat.
	Read(ctx context.Context, into *vector.Vector, column int, rows []int32) error
	Close()
}

// Piece is text that starts with a record.
type Piece struct {
	Text []byte
	// Last says that the file ends with Text.
	Last   bool
	Memory *memory.Account
	// Use, if set, takes the records of a survey, with the dialect that knows them.
	Use func(Shelvable, Records)

	// Used is the length of the whole records. Rows counts the good ones among them, and Lines their line ends.
	Used, Rows, Lines int

	rejects rejects
}

// Reject notes a malformed record, by its line counted from 0 within the piece. The reason reads on from "line 7".
func (p *Piece) Reject(line int, reason string, record []byte) {
	const shown = 120
	if p.rejects.count++; len(p.rejects.first) < listedRows {
		text := bytes.ToValidUTF8(bytes.TrimRight(record[:min(len(record), shown)], "\r\n"), []byte("?"))
		p.rejects.first = append(p.rejects.first, source.MalformedRow{Line: int64(line), Reason: reason, Text: string(text)})
	}
}
