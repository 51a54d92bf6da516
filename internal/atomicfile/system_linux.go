package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that vanishes with the process unless link gives it a name.
func createUnnamed(name string) (file *os.File, link func() error, err error) {
	fd, err := unix.Open(filepath.Dir(name), unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, nil, err
	}
	file, handle := os.NewFile(uintptr(fd), name), "/proc/self/fd/"+strconv.Itoa(fd)
	if _, err := os.Stat(handle); err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, func() error {
		if err := unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
			return &fs.PathError{Op: "create", Path: name, Err: err}
		}
		return nil
	}, nil
}

// exchange makes two paths trade places in one step.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
