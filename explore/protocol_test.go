package explore_test

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"lakeglass/explore"
	"lakeglass/explore/internal/wire"
)

// The cursor that openedPageLab leaves open.
const labCursor = 3

// openedPageLab has the text table t, the Delta table d, and a cursor with the row 1, 'a'.
func openedPageLab(t *testing.T, files map[string][]byte) *pageLab {
	l := newPageLab(t, files)
	l.expect(`"name":"t"`, explore.PageOpen, append([]any{"t"}, listingOf(files, "text.csv")...)...)
	l.expect(`"name":"d"`, explore.PageOpenLogged, "d", "delta", "delta")
	l.query("SELECT 1 AS n, 'a' AS s")
	return l
}

// soundCalls has one of each operation that is answered, with its arguments, in an order in which all succeed.
var soundCalls = [][]any{
	{explore.PageOpen, "u", "orders.parquet", false, 1, "orders.parquet", "orders.parquet"},
	{explore.PageCombine, "v", "both", 1, "u"},
	{explore.PageOpenLogged, "w", "delta", "delta"},
	{explore.PageTableAt, "d", 0, 1},
	{explore.PageRefresh, "d"},
	{explore.PageOffer, "", "delta", "share.schema.table"},
	{explore.PageReadAs, "t", 2, "header", "no"},
	{explore.PagePutView, "view", "SELECT 1", false, 1, "one"},
	{explore.PageRemoveView, "view"},
	{explore.PageQuery, "SELECT :n", false, false, 1, "n", "int", "1"},
	{explore.PageRows, labCursor, 0, 10, 0, 1, 1},
	{explore.PageStream, labCursor, 0, -1, 0, -1, "csv", true, false},
	{explore.PageCount, labCursor},
	{explore.PageReads, labCursor},
	{explore.PageCloseQuery, labCursor},
	{explore.PageCloseTable, "t"},
}

const malformed = "cannot read this message"

func TestAMessageThatIsCutShortIsRefusedAndHasNoEffect(t *testing.T) {
	files := labFiles(t)
	synctest.Test(t, func(t *testing.T) {
		l := openedPageLab(t, files)
		l.post(nil)
		l.expectError(malformed, 0)
		for _, call := range soundCalls {
			const number = 50
			message := pageMessage(append([]any{number}, call...)...)
			for end := 1; end < len(message); end++ {
				l.post(message[:end])
				l.expectError(malformed, number)
			}
			l.expect("", call[0].(int), call[1:]...)
		}
	})
}

func TestArgumentsThatMakeNoSenseAreRefused(t *testing.T) {
	files := labFiles(t)
	synctest.Test(t, func(t *testing.T) {
		l := openedPageLab(t, files)
		for _, call := range [][]any{
			{malformed, 99, labCursor, 0, 10, 0, -1},
			{malformed, explore.PageRows, labCursor, -1, 10, 0, -1},
			{malformed, explore.PageRows, labCursor, 0, -2, 0, -1},
			{malformed, explore.PageRows, labCursor, 0, 10, -1, -1},
			{malformed, explore.PageRows, labCursor, 0, 10, 0, math.MaxInt32},
			{malformed, explore.PageReadAs, "t", 1, "header"},
			{"columns 0 to 1", explore.PageRows, labCursor, 0, 10, 0, 1, 2},
			{"columns 0 to 1", explore.PageStream, labCursor, 0, 10, 0, 1, -1, "csv", true, false},
			{`no text format "dbf"`, explore.PageStream, labCursor, 0, 10, 0, -1, "dbf", true, false},
			{"the result was closed", explore.PageCount, 77},
		} {
			l.expectError(call[0].(string), l.start(call[1].(int), call[2:]...))
		}
		l.post(pageMessage(labCursor, explore.PageQuery, "SELECT 2", false, false, 0))
		l.expectError(malformed, labCursor)
		l.expect(`[["1","a"]]`, explore.PageRows, labCursor, 0, 10, 0, -1)
	})
}

func TestAStreamNamesItsColumnsInTheOrderAskedFor(t *testing.T) {
	files := labFiles(t)
	synctest.Test(t, func(t *testing.T) {
		l := openedPageLab(t, files)
		l.expect(`"written":1`, explore.PageStream, labCursor, 0, -1, 0, 2, 1, 0, "csv", true, false)
		if got := string(l.pieces); got != "s,n\na,1\n" {
			t.Errorf("got %q", got)
		}
	})
}

// Any message gets well-formed replies without an internal error, and leaves the engine answering.
func FuzzPageMessage(f *testing.F) {
	for _, call := range soundCalls {
		f.Add(pageMessage(call...))
	}
	files := labFiles(f)
	f.Fuzz(func(t *testing.T, message []byte) {
		synctest.Test(t, func(t *testing.T) {
			const number = 50
			l := openedPageLab(t, files)
			l.post(append(pageMessage(number), message...))
			synctest.Wait()
			l.post(pageMessage(number, explore.PageCancel))
			synctest.Wait()
			l.mu.Lock()
			reply, answered := l.replies[number]
			l.mu.Unlock()
			if operation := (&wire.Reader{Data: message}).Int(); !answered && operation != explore.PageCancel && operation != explore.PageMore {
				t.Error("no reply")
			} else if reply.Error != nil && strings.Contains(reply.Error.Message, "internal error") {
				t.Error(reply.Error.Message)
			}
			l.expect(`[["2"]]`, explore.PageRows, l.query("SELECT 1 + 1"), 0, 1, 0, -1)
		})
	})
}
