package scan

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scratch"
	"lakeglass/explore/internal/source"
)

// Env is what one engine instance reads with.
type Env struct {
	Stores  []source.Store
	Formats []source.Format
	Budget  *memory.Budget
	// Scratch takes the rows that the budget has no room for. It may be nil.
	Scratch scratch.Space
	// Shortcuts allows pruning, answers from metadata, and caching.
	Shortcuts bool
	// ShortLived says that most blocks will not be wanted again.
	ShortLived bool

	habits       habits
	footerPass   atomic.Int64
	dictionaries atomic.Int64
	// justOpened is the remote file whose footer was read last, until it is verified.
	justOpened atomic.Pointer[opening]
}

type opening struct {
	object source.Object
	at     time.Time
}

// openingIsProof is how long reading a remote file's footer stands in for one check, which would be a round trip before its first rows.
const openingIsProof = time.Second

func named[T source.Connector](connectors []T, name string) (connector T, err error) {
	for _, c := range connectors {
		if c.Name() == name {
			return c, nil
		}
	}
	return connector, fmt.Errorf("this build has no %s connector", name)
}

// inFile puts the file's name before the cause.
func inFile(object source.Object, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%s: %w", object.Name, err)
}

func (e *Env) reader(object source.Object, size, pass int64) (*source.Reader, error) {
	store, err := named(e.Stores, object.Store)
	r := &source.Reader{Store: store, Object: object, Size: size, Memory: e.Budget.NewAccount()}
	if e.Shortcuts {
		if r.Cache = e.Budget.Cache(pass); edition.Full {
			r.Shelf = shelf{r}
		}
	}
	return r, err
}

// IsRemote reports whether reading a file downloads it.
func (e *Env) IsRemote(object source.Object) bool {
	store, _ := named(e.Stores, object.Store)
	_, remote := store.(source.RemoteStore)
	return remote
}

// describe is footer, except that it reads only the head of a text file.
func (e *Env) describe(ctx context.Context, format source.Format, r *source.Reader, options source.Options) (file source.File, err error) {
	text, ok := format.(source.TextFormat)
	if !ok {
		return e.footer(ctx, format, r)
	}
	err = pace.Guard(func() error {
		file, err = text.Sniff(ctx, r, options)
		return err
	})
	return file, err
}

func (e *Env) footer(ctx context.Context, format source.Format, r *source.Reader) (file source.File, err error) {
	key := r.Key("footer", 0, 0)
	if cached, ok := r.Cache.Get(key).(source.File); ok {
		return cached, nil
	}
	err = pace.Guard(func() error {
		file, err = format.Open(ctx, r)
		return err
	})
	if err == nil && e.Shortcuts {
		// A pass of its own lets a footer push out any data, which is cheaper to lose.
		e.Budget.Cache(e.footerPass.Add(-1)).Put(key, file, file.Memory())
		if e.IsRemote(r.Object) {
			e.justOpened.Store(&opening{r.Object, time.Now()})
		}
	}
	return file, err
}

// Verify fails if a file is gone or has changed, which cached columns would hide. It reads one byte.
func (e *Env) Verify(ctx context.Context, file *source.DataFile) error {
	if last := e.justOpened.Swap(nil); last != nil && last.object.ID() == file.Object.ID() && time.Since(last.at) < openingIsProof {
		return nil
	}
	store, err := named(e.Stores, file.Object.Store)
	if err == nil && file.Size != 0 {
		err = <-store.Read(ctx, file.Object, 0, make([]byte, 1))
	}
	return inFile(file.Object, err)
}
