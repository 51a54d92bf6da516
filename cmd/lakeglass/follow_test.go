package main

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// A screen is output that can be read while it is written.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// A following is `changes orders --follow` while it runs.
type following struct {
	t              *testing.T
	stdout, stderr screen
	interrupt      func()
	status         func() int
}

const patience = time.Minute

// startFollowing returns once the commits that exist have been printed.
func startFollowing(t *testing.T, flags string) *following {
	t.Helper()
	ctx, interrupt := context.WithTimeout(t.Context(), patience)
	f := &following{t: t, interrupt: interrupt}
	f.status = sync.OnceValue(func() int {
		return run(ctx, strings.Fields("changes orders --follow --key id --format csv "+flags), &f.stdout, &f.stderr)
	})
	go f.status()
	t.Cleanup(func() { f.stop() })
	f.await(&f.stderr, "waiting for")
	return f
}

func (f *following) await(s *screen, text string) {
	f.t.Helper()
	for start := time.Now(); !strings.Contains(s.String(), text); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			f.t.Fatalf("got %+v, want %q", f.stop(), text)
		}
	}
}

func (f *following) end() outcome { return outcome{f.status(), f.stdout.String(), f.stderr.String()} }

func (f *following) stop() outcome {
	f.interrupt()
	return f.end()
}

func expectOutcome(t *testing.T, got outcome, status int, stdout string, inStderr ...string) {
	t.Helper()
	if got.status != status || got.stdout != stdout || slices.ContainsFunc(inStderr, func(text string) bool { return strings.Count(got.stderr, text) != 1 }) {
		t.Errorf("got status %d and\n%s%s\nwant status %d, each of %q once, and\n%s", got.status, got.stdout, got.stderr, status, inStderr, stdout)
	}
}

func TestFollowPrintsEachCommitOnceAndResumes(t *testing.T) {
	o := enterOrders(t)
	o.pay()
	f := startFollowing(t, "--from 1")
	o.insert()
	f.await(&f.stdout, inserted)
	expectOutcome(t, f.stop(), exitDone, changesHeader+paid+inserted, "resume with --from 3\n", "copied table")

	f = startFollowing(t, "--from 3 --to 3")
	o.refund()
	expectOutcome(t, f.end(), exitDone, changesHeader+refunded, "waiting for version 3\n")
}

func TestFollowWaitsForItsFirstCommit(t *testing.T) {
	for _, from := range []string{"2", "2026-01-02T12:00:00"} {
		o := enterOrders(t)
		f := startFollowing(t, "--to 3 --from "+from)
		o.pay()
		time.Sleep(2 * pollInterval) // Whether or not version 1 is seen by itself, it is left out.
		o.insert()
		o.refund()
		o.pay()
		expectOutcome(t, f.end(), exitDone, changesHeader+inserted+refunded)
	}
}

func TestFollowWaitsForAHalfWrittenCommit(t *testing.T) {
	o := enterOrders(t)
	o.pay()
	whole, err := os.ReadFile(commitPath(1))
	o.check(err)
	o.check(os.WriteFile(commitPath(1), whole[:len(whole)-20], 0o666))
	f := startFollowing(t, "--from 1 --to 1")
	o.check(os.WriteFile(commitPath(1), whole, 0o666))
	expectOutcome(t, f.end(), exitDone, changesHeader+paid, "Commit 1 of orders is incomplete")
}

func TestFollowSquashesOnlyTheCommitsThatExist(t *testing.T) {
	o := enterModelCase(t)
	f := startFollowing(t, "--from 1 --to 5 --mode netChanges")
	o.insert()
	o.refund()
	want := inserted + changeRows("A pending update_preimage 1", "A refunded update_postimage 3",
		"A refunded update_preimage 4", "A paid update_postimage 4", "A paid update_preimage 5", "A refunded update_postimage 5")
	expectOutcome(t, f.end(), exitDone, changesHeader+want, "each later one is printed by itself")
}

func TestFollowFlushesEveryFormat(t *testing.T) {
	for _, format := range []string{"table", "jsonl", "arrow"} {
		o := enterOrders(t)
		f := startFollowing(t, "--from 1 --format "+format)
		o.pay()
		f.await(&f.stdout, "update_postimage")
		whole := lakeglass(t.Context(), "changes", "orders", "--from", "1", "--key", "id", "--format", format)
		expectOutcome(t, f.stop(), exitDone, whole.stdout)
	}
}

func TestFollowStartsAgainWhereTheColumnsChange(t *testing.T) {
	o := enterOrders(t)
	o.pay()
	o.commit("ADD COLUMNS", metadata("first", "id", "status", "note"))
	o.insert()
	args := strings.Fields("changes orders --follow --key id --from 1 --to 3 --format")
	want := changesHeader + paid + "\n" + strings.Replace(changesHeader, "status", "status,note", 1) + changeRows("C pending  insert 3")
	expectOutcome(t, lakeglass(t.Context(), append(args, "csv")...), exitDone, want, "the columns of orders differ from version 2 on")

	streams := strings.NewReader(lakeglass(t.Context(), append(args, "arrow")...).stdout)
	var shapes [][2]int64
	for streams.Len() > 0 {
		reader, err := ipc.NewReader(streams)
		o.check(err)
		var rows int64
		for reader.Next() {
			rows += reader.RecordBatch().NumRows()
		}
		o.check(reader.Err())
		shapes = append(shapes, [2]int64{int64(reader.Schema().NumFields()), rows})
	}
	if want := [][2]int64{{5, 2}, {6, 1}}; !slices.Equal(shapes, want) {
		t.Errorf("got streams of %v columns and rows, want %v", shapes, want)
	}
}

type interruptingWriter struct {
	strings.Builder
	interrupt func()
}

func (w *interruptingWriter) Write(data []byte) (int, error) {
	w.interrupt()
	return w.Builder.Write(data)
}

func TestInterruptDoesNotCutACommitInTwo(t *testing.T) {
	o := enterOrders(t)
	many := []order{{"A", "pending"}, {"B", "paid"}}
	const added = 100_000
	for i := range added {
		many = append(many, order{strconv.Itoa(i), "pending"})
	}
	o.commit("WRITE", o.replaceFile(many...))
	o.pay()
	ctx, interrupt := context.WithCancel(t.Context())
	stdout := &interruptingWriter{interrupt: interrupt}
	var stderr strings.Builder
	status := run(ctx, strings.Fields("changes orders --follow --from 1 --format jsonl"), stdout, &stderr)
	if rows := strings.Count(stdout.String(), "\n"); status != exitDone || rows != added || !strings.HasSuffix(stderr.String(), "resume with --from 2\n") {
		t.Errorf("got status %d, %d rows and %q", status, rows, stderr.String())
	}
}

func TestFollowStopsAtACommitThatItCannotRead(t *testing.T) {
	o := enterOrders(t)
	o.pay()
	f := startFollowing(t, "--from 1")
	o.commit("UPGRADE", `{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["teleport"],"writerFeatures":["teleport"]}}`)
	expectOutcome(t, f.end(), exitFailed, changesHeader+paid, "teleport", "resume with --from 2\n")
	later := lakeglass(t.Context(), strings.Fields("changes orders --follow --key id --format csv --from 1")...)
	expectOutcome(t, later, exitFailed, changesHeader+paid, "teleport", "resume with --from 2\n")
}

func TestFollowDoesNotGoOnInAnotherTable(t *testing.T) {
	for _, commits := range []int{0, 2} {
		o := enterOrders(t)
		o.check(os.Rename("orders", "first"))
		other := createOrders(t, "second")
		for range commits {
			other.pay()
		}
		o.check(os.Rename("orders", "second"))
		o.check(os.Symlink("first", "orders"))
		o.pay()
		o.check(os.Chtimes(commitPath(1), time.Time{}, time.Now()))
		f := startFollowing(t, "--from 2")
		o.check(os.Symlink("second", "link"))
		o.check(os.Rename("link", "orders"))
		expectOutcome(t, f.end(), exitFailed, changesHeader, "was replaced by another")
	}
}

func TestFollowGoesOnAfterACommitChangesTheID(t *testing.T) {
	o := enterOrders(t)
	f := startFollowing(t, "--from 1 --to 1")
	o.commit("REPLACE TABLE", metadata("second", "id", "status"), o.replaceFile(order{"A", "paid"}, order{"B", "paid"}))
	expectOutcome(t, f.end(), exitDone, changesHeader+paid)
}
