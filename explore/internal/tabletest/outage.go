package tabletest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lakeglass/explore"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

var errLost = errors.New("the connection was lost")

// outage is a store that cannot reach one file or folder while it is on.
type outage struct {
	*testenv.Store
	path string
	// readsOnly lets it still find the file's size and time.
	readsOnly bool
	on        atomic.Bool
}

// Without returns a store that has lost its connection to one file.
func Without(store *testenv.Store, path string) explore.Connector {
	o := &outage{Store: store, path: path}
	o.on.Store(true)
	return o
}

func (o *outage) hits(path string, read bool) bool {
	return o.on.Load() && path == o.path && (read || !o.readsOnly)
}

func (o *outage) Size(ctx context.Context, object source.Object) (int64, error) {
	if o.hits(object.Name, false) {
		return 0, errLost
	}
	return o.Store.Size(ctx, object)
}

func (o *outage) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	if !o.hits(object.Name, true) {
		return o.Store.Read(ctx, object, offset, into)
	}
	done := make(chan error, 1)
	done <- errLost
	return done
}

func (o *outage) Folder(ctx context.Context, location string) (source.Folder, error) {
	folder, err := o.Store.Folder(ctx, location)
	if folder == nil {
		return nil, err
	}
	return outageFolder{folder, o}, nil
}

type outageFolder struct {
	source.Folder
	outage *outage
}

func (f outageFolder) List(ctx context.Context, inner string) ([]string, error) {
	if f.outage.hits(f.Object(inner, "").Name, false) {
		return nil, errLost
	}
	return f.Folder.List(ctx, inner)
}

func (f outageFolder) Modified(ctx context.Context, inner string) (time.Time, error) {
	if f.outage.hits(f.Object(inner, "").Name, false) {
		return time.Time{}, errLost
	}
	return f.Folder.Modified(ctx, inner)
}

// CheckOutages puts each file and folder of the table t out of reach in turn: while it is opened, and only after that.
// A statement must then give its rows or name the cause, and give its rows in the same session once the outage is over.
func CheckOutages(t *testing.T, store *testenv.Store, statements map[string][]string, connectors ...explore.Connector) {
	paths := map[string]bool{}
	for name := range store.Files {
		paths[name], paths[path.Dir(name)] = true, true
	}
	failures := 0
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for _, c := range []struct{ readsOnly, early bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
			o := &outage{Store: store, path: path, readsOnly: c.readsOnly}
			session := explore.NewSession(explore.Options{Workers: 1}, append([]explore.Connector{o}, connectors...)...)
			failed := func(step string, err error) bool {
				if err != nil && (!o.on.Load() || !strings.Contains(err.Error(), errLost.Error())) {
					t.Errorf("%s, without %s %+v, which is still so: %t: %v", step, path, c, o.on.Load(), err)
				} else if err != nil {
					failures++
				}
				return err != nil
			}
			o.on.Store(c.early)
			if _, err := session.Open(t.Context(), "t", "t"); failed("opening", err) {
				o.on.Store(false)
				_, err = session.Open(t.Context(), "t", "t")
				failed("opening again", err)
			}
			for _, on := range []bool{true, false} {
				o.on.Store(on)
				for _, statement := range slices.Sorted(maps.Keys(statements)) {
					got, err := Collect(t.Context(), session, statement)
					if want := statements[statement]; !failed(statement, err) && !slices.Equal(got.Lines(), want) {
						t.Errorf("%s, without %s %+v, which is still so: %t: got %s, want %s", statement, path, c, on, brief(got.Lines()), brief(want))
					}
				}
			}
			session.Close()
		}
	}
	if failures == 0 {
		t.Error("no outage was met")
	}
}

func brief(lines []string) string { return fmt.Sprintf("%.300q", strings.Join(lines, "; ")) }
