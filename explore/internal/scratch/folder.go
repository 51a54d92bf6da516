package scratch

import (
	"context"
	"errors"
	"os"
)

// Folder is a Space on disk. An empty one is the system's temporary folder.
type Folder string

func (f Folder) Create(context.Context) (File, error) {
	file, err := os.CreateTemp(string(f), "lakeglass-spill-")
	if err != nil {
		return nil, err
	}
	// Without a name, the file goes even if the process is killed. Windows does not allow that.
	if os.Remove(file.Name()) == nil {
		return Buffered(file), nil
	}
	return Buffered(namedFile{file}), nil
}

type namedFile struct{ *os.File }

func (f namedFile) Close() error { return errors.Join(f.File.Close(), os.Remove(f.Name())) }
