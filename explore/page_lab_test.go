package explore_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/format/csv"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/wire"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
	"lakeglass/internal/host"
)

// pageLab plays the page to a coordinator and two workers. It is for use inside synctest.Test.
type pageLab struct {
	t        *testing.T
	files    map[string][]byte
	disk     faultyDisk
	sessions []*explore.Session
	receive  []func(from int, message []byte)
	lastCall int

	mu      sync.Mutex
	replies map[int]pageReply
	pieces  []byte
}

type pageReply struct {
	Call   int
	Result json.RawMessage
	Error  *struct {
		Message   string
		Cancelled bool
	}
}

// labFiles has a plain file, a folder, a text file, a Delta table and a damaged file.
func labFiles(t testing.TB) map[string][]byte {
	files := map[string][]byte{"text.csv": []byte("n\n" + strings.Repeat("1\n2\n", 500)), "damaged.parquet": []byte("PAR1 and no footer")}
	for name, place := range map[string]string{
		"orders.parquet": "testdata/queries/tables/orders.parquet", "events": "testdata/queries/tables/events", "delta": "table/delta/testdata/spark/tracked_vectors",
	} {
		err := fs.WalkDir(os.DirFS("."), place, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name+strings.TrimPrefix(file, place)], err = os.ReadFile(file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func newPageLab(t *testing.T, files map[string][]byte) *pageLab {
	const workers = 2
	l := &pageLab{t: t, files: files, replies: map[int]pageReply{}}
	l.disk.plan(diskFault{}, 0, 0)
	for id := range workers + 1 {
		settings := host.Settings{ID: id, Workers: workers, Memory: 16 << 20, Cache: 4 << 20}
		session, receive := explore.NewTestInstance(labHost{l, id}, settings, parquet.New(), delta.New(), csv.New(), folder.New())
		l.sessions, l.receive = append(l.sessions, session), append(l.receive, receive)
		t.Cleanup(session.Close)
	}
	return l
}

// pageMessage encodes as assets/src/engine/protocol.ts does.
func pageMessage(values ...any) []byte {
	var w wire.Writer
	for _, value := range values {
		switch v := value.(type) {
		case string:
			w.String(v)
		case bool:
			w.Bool(v)
		default:
			w.Int(v.(int))
		}
	}
	return w.Data
}

func (l *pageLab) post(message []byte) { l.receive[0](host.Page, message) }

// start returns the call's number.
func (l *pageLab) start(operation int, arguments ...any) int {
	l.lastCall++
	call := l.lastCall
	l.post(pageMessage(append([]any{call, operation}, arguments...)...))
	return call
}

// reply waits until all instances are idle.
func (l *pageLab) reply(call int) pageReply {
	l.t.Helper()
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	reply, answered := l.replies[call]
	if delete(l.replies, call); !answered {
		l.t.Fatalf("call %d has no reply", call)
	}
	return reply
}

// expect makes a call whose result must hold some text, and returns its number.
func (l *pageLab) expect(part string, operation int, arguments ...any) int {
	l.t.Helper()
	reply := l.reply(l.start(operation, arguments...))
	if reply.Error != nil || !strings.Contains(string(reply.Result), part) {
		l.t.Fatalf("operation %d %v: got %.300s and %v, want %s", operation, arguments, reply.Result, reply.Error, part)
	}
	return reply.Call
}

func (l *pageLab) expectError(part string, call int) {
	l.t.Helper()
	if reply := l.reply(call); reply.Error == nil || !strings.Contains(reply.Error.Message, part) {
		l.t.Errorf("call %d: got %.300s and %v, want an error with %q", call, reply.Result, reply.Error, part)
	}
}

func (l *pageLab) query(statement string) (cursor int) {
	l.t.Helper()
	return l.expect(`"columns"`, explore.PageQuery, statement, false, false, 0)
}

// labHost is the surroundings of one instance. A file's id is its key in the lab's files.
type labHost struct {
	*pageLab
	id int
}

func (h labHost) Send(to int, message []byte) {
	if to != host.Page {
		h.receive[to](h.id, bytes.Clone(message))
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var reply pageReply
	if message[0] == 0 {
		h.pieces = append(h.pieces, message[17:]...)
	} else if err := json.Unmarshal(message, &reply); err != nil {
		h.t.Errorf("%v: %s", err, message)
	} else if reply.Result != nil || reply.Error != nil {
		h.replies[reply.Call] = reply
	}
}

func (h labHost) List(_ context.Context, folder string) (names []string, err error) {
	for name := range h.files {
		if path.Dir(name) == path.Clean(folder) {
			names = append(names, path.Base(name))
		}
	}
	if names == nil {
		return nil, fs.ErrNotExist
	}
	return names, nil
}

func (h labHost) Size(_ context.Context, file string) (int64, error) {
	if data, found := h.files[file]; found {
		return int64(len(data)), nil
	}
	return 0, fs.ErrNotExist
}

func (h labHost) Read(file string, offset int64, into []byte, _ int64, _ func(int64)) <-chan error {
	done := make(chan error, 1)
	_, err := bytes.NewReader(h.files[file]).ReadAt(into, offset)
	done <- err
	return done
}

func (h labHost) Temporary() (host.TemporaryFile, error) { return h.disk.Create(h.t.Context()) }

func (labHost) Modified(context.Context, string) (time.Time, error) { return time.Unix(0, 0), nil }
func (labHost) Resolve(context.Context, string, string) (string, error) {
	return "", errors.ErrUnsupported
}
func (labHost) Yield()          {}
func (labHost) Growing() func() { return func() {} }
