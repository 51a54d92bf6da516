package source

import (
	"context"
	"errors"
	"io/fs"
)

// ErrUndelivered is found in the error of a store that failed to deliver, as over a lost connection.
// That says nothing about the file, so it must not be taken for damage, passed over or remembered.
var ErrUndelivered = errors.New("the store did not deliver")

type undelivered struct{ error }

func (e undelivered) Unwrap() error      { return e.error }
func (undelivered) Is(target error) bool { return target == ErrUndelivered }

// FromStore marks the error of a Store or a Folder with ErrUndelivered, unless the file is missing or the caller gave up.
// A Reader and a FileOpener have done so already.
func FromStore(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return undelivered{err}
}
