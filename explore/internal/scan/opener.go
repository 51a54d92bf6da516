package scan

import (
	"context"
	"sync/atomic"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Opener is the source.FileOpener of one table.
type Opener struct {
	Env *Env
	// These two are for text files.
	Options   source.Options
	Examiners Examiners
	// BytesRead counts what the table's metadata has cost.
	BytesRead atomic.Int64
	// Of those, a remote store has either Downloaded or Saved each.
	Downloaded, Saved atomic.Int64
}

func (o *Opener) count(traffic source.Traffic) {
	o.BytesRead.Add(traffic.Read)
	o.Downloaded.Add(traffic.Downloaded)
	o.Saved.Add(traffic.Saved)
}

func (o *Opener) Budget() *memory.Budget { return o.Env.Budget }

// Bytes caches nothing: a table keeps what it makes of its own files.
func (o *Opener) Bytes(ctx context.Context, object source.Object, use func(*source.Reader) error) error {
	return o.lend(ctx, object, func(r *source.Reader) error {
		r.Cache = memory.Cache{}
		return use(r)
	})
}

func (o *Opener) lend(ctx context.Context, object source.Object, use func(*source.Reader) error) error {
	r, err := o.Env.reader(object, 0, 0)
	defer func() {
		r.Drop()
		r.Memory.Close()
		o.count(r.Traffic())
	}()
	if err == nil {
		r.Size, err = r.Store.Size(ctx, object)
		err = source.FromStore(err)
	}
	if err == nil {
		err = use(r)
	}
	return inFile(object, err)
}

func (o *Opener) Columns(ctx context.Context, object source.Object, formatName string, use func(source.File, *source.Reader) error) error {
	format, err := named(o.Env.Formats, formatName)
	if err != nil {
		return inFile(object, err)
	}
	return o.Bytes(ctx, object, func(r *source.Reader) error {
		return pace.Guard(func() error {
			file, err := format.Open(ctx, r)
			if err != nil {
				return err
			}
			return use(file, r)
		})
	})
}

func (o *Opener) Footer(ctx context.Context, data *source.DataFile, use func(source.File, *source.Reader) error) error {
	file, err := o.Env.OpenFile(data, nil, 0)
	defer func() { o.count(file.Close()) }()
	if err == nil {
		err = file.LoadFooter(ctx)
	}
	if err != nil {
		return err
	}
	return file.fail(use(file.footer, file.reader))
}

func (o *Opener) Describe(ctx context.Context, object source.Object, only string) (described *source.DataFile, schema []vector.Field, err error) {
	err = o.lend(ctx, object, func(r *source.Reader) error {
		format, file, err := o.Env.detect(ctx, r, only, o.Options)
		if err != nil {
			return err
		}
		described, schema = &source.DataFile{Object: object, Format: format.Name(), Size: r.Size}, file.Schema()
		described.Describe(file)
		return nil
	})
	return described, schema, err
}
