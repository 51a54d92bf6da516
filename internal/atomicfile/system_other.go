//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

func createUnnamed(string) (file *os.File, link func() error, err error) {
	return nil, nil, errors.ErrUnsupported
}

func exchange(_, _ string) error { return errors.ErrUnsupported }
