package exec

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

// linked returns a link to one that serves. Each message of a kind is spoiled on its way.
func linked(kind int, spoil func([]byte) []byte, serve func(context.Context, *request) (*reply, error)) *link {
	var ends [2]*link
	for id := range ends {
		ends[id] = newLink(func(to int, message []byte) {
			if message = bytes.Clone(message); (&wire.Reader{Data: message}).Int() == kind {
				message = spoil(message)
			}
			ends[to].receive(id, message)
		}, serve)
	}
	return ends[0]
}

func TestAMessageThatIsCutShortFailsItsCall(t *testing.T) {
	// A message starts with its kind and its call's number.
	const head = 2
	seven := expr.Literal(vector.Int64Of(7))
	rows := &vector.Batch{Len: 1, Columns: []*vector.Vector{vector.NewConstant(seven.Value, 1)}}
	q := &request{op: opFetch, splits: []split{{file: &source.DataFile{}}}, low: rows, fragment: fragment{outputs: []*expr.Expr{seven}}}
	echo := func(_ context.Context, q *request) (*reply, error) { return &reply{batch: q.low}, nil }
	for _, kind := range []int{messageRequest, messageReply} {
		for end, whole := head, false; !whole; end++ {
			p, err := linked(kind, func(message []byte) []byte {
				whole = end == len(message)
				return message[:end]
			}, echo).call(t.Context(), 1, q)
			if whole && (err != nil || p.batch.Columns[0].Get(0).Int != 7) {
				t.Errorf("the whole message of kind %d: %v", kind, err)
			} else if !whole && (err == nil || !strings.Contains(err.Error(), "cut short") || p.batch != nil) {
				t.Errorf("%d bytes of a message of kind %d: %v", end, kind, err)
			}
		}
	}
}

func TestAnErrorKeepsItsKindOnItsWay(t *testing.T) {
	for _, sent := range []error{fs.ErrNotExist, source.ErrUndelivered, errors.New("damaged")} {
		_, got := linked(messageRequest, slices.Clip, func(context.Context, *request) (*reply, error) { return &reply{}, sent }).call(t.Context(), 1, &request{})
		for _, kind := range []error{fs.ErrNotExist, source.ErrUndelivered} {
			if got == nil || errors.Is(got, kind) != errors.Is(sent, kind) {
				t.Errorf("%v arrives as %#v", sent, got)
			}
		}
	}
}

func TestAMessageThatCannotBeEncodedFailsItsCall(t *testing.T) {
	unsound := &vector.Batch{Len: 1, Columns: []*vector.Vector{nil}}
	l := linked(messageRequest, slices.Clip, func(context.Context, *request) (*reply, error) { return &reply{batch: unsound}, nil })
	for _, q := range []*request{{low: unsound}, {}} {
		if _, err := l.call(t.Context(), 1, q); err == nil || !strings.HasPrefix(err.Error(), "internal error") || len(l.waiting) > 0 {
			t.Errorf("got %v, with %d calls waiting", err, len(l.waiting))
		}
	}
}
