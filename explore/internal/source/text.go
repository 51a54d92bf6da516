package source

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/vector"
)

// Options override, by name, what a TextFormat would detect.
type Options map[string]string

// Setting is how a file is read, as the option that would ask for it.
type Setting struct{ Name, Value string }

// TextFormat is a Format whose files state neither types nor row counts. The head of such
// a file suggests them, and a survey of all of it settles them. Its Open does both.
type TextFormat interface {
	Format
	// Sniff reads the head. It returns a *ForeignError as Open does.
	Sniff(ctx context.Context, r *Reader, options Options) (TextFile, error)
	// Examine answers a question of TextFile.Survey, on any worker.
	Examine(ctx context.Context, r *Reader, question []byte) ([]byte, error)
	// Reopen makes the File of a Layout's Data, on any worker.
	Reopen(layout []byte) (File, error)
}

// TextFile is a text file as far as it has been read. It never changes.
type TextFile interface {
	File
	Layout() *Layout
	Reading() Reading
	// Survey reads the rest.
	Survey(ctx context.Context, survey Survey) (TextFile, error)
	// AsText returns the file with a column read as it is spelled, or nil if the format cannot.
	AsText(column string) TextFile
}

// Survey is how the rest of a text file gets read.
type Survey struct {
	// Ask takes a question to some worker's Examine. AtOnce is how many may be out together.
	Ask    func(ctx context.Context, question []byte) (answer []byte, worker int, err error)
	AtOnce int
	// Wanted, if set, names the columns that are now worth decoding on the way.
	Wanted func() []string
}

// Shelf holds, for as long as there is room, the columns that a survey decoded on a worker.
type Shelf interface {
	// Put copies the values, or returns false.
	Put(name string, values *vector.Vector) bool
	// Get returns nil, or values that must not be changed. They may be in scratch.
	Get(name string, scratch *vector.Vector) *vector.Vector
}

// Layout is all that a worker needs to read a text file as the coordinator does.
type Layout struct {
	Data []byte
	// Digest tells one layout of a file from another in the caches.
	Digest string
	// Sequential says that reaching a chunk takes reading those before it.
	Sequential bool
	// File and Homes stay on the coordinator. Homes has, by chunk, the worker whose Shelf may hold its columns, or 0.
	File  TextFile
	Homes []int
}

// Reading tells the user how text was understood.
type Reading struct {
	Settings []Setting
	Notices  []string
	// Partial says that only the head has been read.
	Partial bool
	// Malformed has the first of the MalformedRows. They fail the table unless they are Skipped.
	Malformed     []MalformedRow
	MalformedRows int64
	Skipped       bool
}

// MalformedRow is a record that cannot be read. Text is the start of it.
type MalformedRow struct {
	File         string
	Line         int64
	Reason, Text string
}

func (m *MalformedRow) Error() string {
	return fmt.Sprintf("%s: line %d %s: %q; to load the other rows and list those left out, set malformed to skip", m.File, m.Line, m.Reason, m.Text)
}

// TextOpener is a FileOpener that can finish what Describe began of a text file.
type TextOpener interface {
	Survey(ctx context.Context, file *DataFile, wanted func() []string) (TextFile, error)
}

// Textual is a Table that may have text files. Its Snapshot starts their survey.
type Textual interface {
	Table
	// Head is Snapshot without the survey, and so may be Partial.
	Head(ctx context.Context) (*Snapshot, error)
	// Reading has the settings of the first text file, and the rest of all. It has no Settings if there is none.
	Reading() Reading
}

// Describe sets what an open file says of its rows.
func (f *DataFile) Describe(file File) {
	f.ChunkRows, f.Rows = CountRows(file)
	if text, ok := file.(TextFile); ok {
		f.Layout = text.Layout()
	}
}

// CountRows returns the rows of each chunk, and their sum.
func CountRows(file File) (each []int64, total int64) {
	each = make([]int64, file.Chunks())
	for chunk := range each {
		each[chunk] = file.Rows(chunk)
		total += each[chunk]
	}
	return each, total
}
