package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const namePrefix = "lakeglass-spill-"

// Folder is a Space on disk. An empty one is the system's temporary folder.
type Folder string

func (f Folder) Create(context.Context) (File, error) {
	folder := cmp.Or(string(f), os.TempDir())
	file, err := createFleeting(folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; choose another temporary folder", folder, cause(err))
	}
	return Buffered(diskFile{file}), nil
}

type diskFile struct{ *os.File }

func (f diskFile) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(data, offset)
	if err != nil {
		err = fmt.Errorf("%s: %w; make room there, choose another temporary folder, or allow more memory", filepath.Dir(f.Name()), cause(err))
	}
	return n, err
}

// cause leaves out the name of a file that nobody can look at.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
