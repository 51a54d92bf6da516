//go:build unix

package disk

import (
	"os"
	"syscall"
)

// O_NONBLOCK does nothing to a regular file. It spares the four fcntl calls
// with which package os tries to poll one, and a pipe cannot hold up the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK
