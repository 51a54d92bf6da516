//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// watchSignals returns the signals that ask a command to stop. It also makes
// a closed pipe an error and not the end, so that temporary files are removed.
func watchSignals() []os.Signal {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) { // under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
