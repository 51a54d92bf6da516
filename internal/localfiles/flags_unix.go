//go:build unix

package localfiles

import (
	"os"
	"syscall"
)

// ReadFlags opens a file for reading.
// O_NONBLOCK does nothing to a regular file. It spares the four fcntl calls
// with which package os tries to poll one, and a pipe cannot hold up the open.
const ReadFlags = os.O_RDONLY | syscall.O_NONBLOCK
