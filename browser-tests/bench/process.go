package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"lakeglass/browser-tests/internal/harness"
)

// A nativeServer is a `lakeglass serve` with a state of its own, whose process can be watched.
type nativeServer struct {
	origin  string
	command *exec.Cmd
}

func (s *sharing) serve(flags ...string) (*nativeServer, error) {
	binary, err := harness.Binary()
	if err != nil {
		return nil, err
	}
	state, err := os.MkdirTemp(s.scratch, "state-")
	if err != nil {
		return nil, err
	}
	arguments := append([]string{"serve", "--addr", "127.0.0.1:0", "--no-open", "--state-dir", state}, flags...)
	server := &nativeServer{command: exec.CommandContext(s.ctx, binary, arguments...)}
	var complaints bytes.Buffer
	server.command.Stderr = &complaints
	output, err := server.command.StdoutPipe()
	if err == nil {
		err = server.command.Start()
	}
	if err != nil {
		return nil, err
	}
	address, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		server.stop()
		return nil, fmt.Errorf("lakeglass serve ended before it printed its address: %s", &complaints)
	}
	server.origin = strings.TrimRight(address, "/\n")
	return server, nil
}

func (n *nativeServer) stop() {
	_ = n.command.Process.Kill()
	_ = n.command.Wait()
}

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
