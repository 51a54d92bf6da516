package source

import "context"

// OnwardStore is a Store that reads on from where it stopped more cheaply, if it has been told to expect that.
type OnwardStore interface {
	Store
	// ReadOnward is Read, where the next reads are likely to follow on, as far as until.
	ReadOnward(object Object, offset int64, into []byte, until int64) <-chan error
}

// ReadOnward is ReadAt, where the next reads are likely to follow on, as far as until.
func (r *Reader) ReadOnward(ctx context.Context, into []byte, offset, until int64) error {
	store, able := r.Store.(OnwardStore)
	if _, remote := r.Store.(RemoteStore); !able || remote || r.Size <= SmallFile {
		return r.ReadAt(ctx, into, offset)
	}
	if err := r.CheckRange(offset, int64(len(into))); err != nil || len(into) == 0 {
		return err
	}
	r.count(offset, len(into))
	return FromStore(<-store.ReadOnward(r.Object, offset, into, min(until, r.Size)))
}
