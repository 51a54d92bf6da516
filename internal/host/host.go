// Package host is the contract between an engine instance and the browser worker around it.
package host

import (
	"context"
	"io"
	"time"
)

// Page is the sender and receiver that stands for the page. The coordinator is 0, and workers count from 1.
const Page = -1

// Host is what an instance can ask of its surroundings. Files and folders go by the ids that
// the page gave them, and what is inside a folder by the folder's id, a slash, and its path.
// An error for something that is not there wraps fs.ErrNotExist.
type Host interface {
	// Send copies a message and delivers it, in order.
	Send(to int, message []byte)
	// List names the files directly inside a folder.
	List(ctx context.Context, folder string) ([]string, error)
	Modified(ctx context.Context, file string) (time.Time, error)
	Size(ctx context.Context, file string) (int64, error)
	// Read starts filling into, and delivers one result when it is done with it.
	// Before a success it tells report, unless that is nil, how many of the bytes the server had to download.
	// If until lies past the range, the next reads are likely to follow on as far as that.
	Read(file string, offset int64, into []byte, until int64, report func(downloaded int64)) <-chan error
	// Resolve asks the server a question about a shared table.
	Resolve(ctx context.Context, table, question string) (string, error)
	// Temporary makes an empty file in the browser's private storage.
	Temporary() (TemporaryFile, error)
	// Yield blocks until waiting messages and finished reads have been delivered.
	Yield()
	// Growing says that most of what is allocated will be kept, until done is called. Collecting garbage is then mostly in vain.
	Growing() (done func())
}

// Poster is a Host that can put questions to the server's Spark cluster.
type Poster interface {
	// Post streams the answer. Cancelling, or closing it, ends the request.
	Post(ctx context.Context, question, body string) (io.ReadCloser, error)
}

// TemporaryFile is removed by Close. What an instance leaves open is removed after its end.
type TemporaryFile interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Settings place an instance in its cluster.
type Settings struct {
	ID, Workers int
	// Memory is the instance's budget in bytes, of which Cache may hold cached columns.
	Memory, Cache int64
}
