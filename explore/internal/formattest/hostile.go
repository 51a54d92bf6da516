package formattest

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

// Hostile is a file that claims or stands for too much.
type Hostile struct {
	// The file is Data, then so many Zeros, which take no memory, and then Tail.
	Data  []byte
	Zeros int64
	Tail  []byte
	// Want is a part of the refusal.
	Want string
	// Allowed is what may be allocated on the way there, if that is more than a little.
	Allowed int64
	// Budget is the session's. By default it is too large to be what refuses the file.
	Budget int64
}

const (
	hostileName = "hostile"
	little      = 24 << 20
)

// Refuses checks that a session refuses each file, by its name, before it has allocated much. No other test may be running.
func Refuses(t *testing.T, files map[string]Hostile, connectors ...source.Connector) {
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			var err error
			size := testenv.Allocated(func() { err = file.Read(t.Context(), connectors...) })
			if err == nil || !strings.HasPrefix(err.Error(), hostileName) || !strings.Contains(err.Error(), file.Want) {
				t.Errorf("got %.300v, want the file's name and %q", err, file.Want)
			}
			if allowed := cmp.Or(file.Allowed, little); size > allowed {
				t.Errorf("allocated %s, want at most %s", memory.Size(size), memory.Size(allowed))
			}
		})
	}
}

// Read opens the file in a session of its own, and reads the first batch of its rows.
func (h Hostile) Read(ctx context.Context, connectors ...source.Connector) error {
	store := sparseStore{&testenv.Store{Files: map[string][]byte{hostileName: nil}}, h}
	session := explore.NewSession(explore.Options{Workers: 1, Memory: cmp.Or(h.Budget, 1<<40)}, append([]source.Connector{store}, connectors...)...)
	defer session.Close()
	if _, err := session.Open(ctx, "t", hostileName); err != nil {
		return err
	}
	result, err := session.Query(ctx, "SELECT * FROM t")
	if err != nil {
		return err
	}
	defer result.Close()
	for _, err := range result.Batches(ctx) {
		return err
	}
	return nil
}

// sparseStore lists one file, and makes up its bytes.
type sparseStore struct {
	source.Store
	file Hostile
}

func (s sparseStore) Size(context.Context, source.Object) (int64, error) {
	return int64(len(s.file.Data)+len(s.file.Tail)) + s.file.Zeros, nil
}

func (s sparseStore) Read(_ context.Context, _ source.Object, offset int64, into []byte) <-chan error {
	clear(into)
	place := func(part []byte, at int64) {
		copy(into[min(max(at-offset, 0), int64(len(into))):], part[min(max(offset-at, 0), int64(len(part))):])
	}
	place(s.file.Data, 0)
	place(s.file.Tail, int64(len(s.file.Data))+s.file.Zeros)
	done := make(chan error, 1)
	done <- nil
	return done
}
