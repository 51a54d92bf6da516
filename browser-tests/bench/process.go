package main

import (
	"fmt"
	"os"
	"strings"

	"lakeglass/browser-tests/internal/harness"
)

// serve keeps the server's state, and so its cache, on the disk that holds the data.
func (s *sharing) serve(flags ...string) (*harness.Server, error) {
	state, err := os.MkdirTemp(s.scratch, "state-")
	if err != nil {
		return nil, err
	}
	return harness.Serve(s.ctx, append(flags, "--state-dir", state)...)
}

func originOf(server *harness.Server) string { return strings.TrimSuffix(server.URL, "/") }

// peakMemory is the most bytes that a running process has had resident.
// The figure that wait gives would not do: Linux starts it at the parent's.
func peakMemory(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}
