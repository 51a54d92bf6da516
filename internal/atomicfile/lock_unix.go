//go:build linux || darwin

package atomicfile

import (
	"os"
	"syscall"
)

// lock holds a file or folder until unlock is called or the process ends. It does not wait.
func lock(path string) (unlock func(), locked bool) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}, false
	}
	return func() { _ = file.Close() }, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
