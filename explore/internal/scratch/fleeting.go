//go:build !windows

package scratch

import (
	"errors"
	"os"
)

// createFleeting makes a file without a name, which goes even if the process is killed.
func createFleeting(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, namePrefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
