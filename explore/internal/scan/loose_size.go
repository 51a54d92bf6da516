package scan

import (
	"context"
	"errors"

	"lakeglass/explore/internal/source"
)

// openFooter goes by the size that the table states. If that is loose and no footer is found there, it asks the store.
func (f *File) openFooter(ctx context.Context, format source.Format) (source.File, error) {
	footer, err := f.env.footer(ctx, format, f.reader)
	if err == nil || !f.data.LooseSize {
		return footer, err
	}
	size, failure := f.reader.Store.Size(ctx, f.data.Object)
	if failure = source.FromStore(failure); errors.Is(failure, source.ErrUndelivered) {
		return nil, failure
	} else if failure != nil || size == source.Unknown || size == f.reader.Size {
		return nil, err
	}
	// Under another version, so that nothing cached for the one size is taken for the other.
	object := f.data.Object
	object.Version += " measured"
	f.reader.Drop()
	f.reader.Memory.Close()
	f.selectionTraffic.Add(f.reader.Traffic())
	if f.reader, err = f.env.reader(object, size, f.pass); err != nil {
		return nil, err
	}
	return f.env.footer(ctx, format, f.reader)
}
