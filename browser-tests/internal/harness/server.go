package harness

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"lakeglass/internal/toolchain"
)

// Server is a running `lakeglass serve`.
type Server struct {
	// URL is the page's address. It ends in a slash.
	URL     string
	command *exec.Cmd
	state   string
	log     strings.Builder
	// drained is closed once all of the output is in log.
	drained chan struct{}
}

var printedAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// Root is the project's folder.
var Root = toolchain.Root

// Binary is the path of the built program: LAKEGLASS_BINARY, or else bin/lakeglass.
func Binary() (string, error) {
	path := os.Getenv("LAKEGLASS_BINARY")
	if path == "" {
		root, err := Root()
		if err != nil {
			return "", err
		}
		path = filepath.Join(root, "bin", "lakeglass")
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
	}
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("run the build task first: %w", err)
	}
	return path, nil
}

// Serve starts the built program on a free loopback port, with further flags and then sources.
// Its state is kept in a temporary folder.
func Serve(ctx context.Context, arguments ...string) (*Server, error) {
	binary, err := Binary()
	if err != nil {
		return nil, err
	}
	state, err := os.MkdirTemp("", "lakeglass-state")
	if err != nil {
		return nil, err
	}
	arguments = append([]string{"serve", "--addr", "127.0.0.1:0", "--no-open", "--state-dir", state}, arguments...)
	server := &Server{command: exec.CommandContext(ctx, binary, arguments...), state: state, drained: make(chan struct{})}
	output, err := server.start()
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(state))
	}
	lines := bufio.NewReader(io.TeeReader(output, &server.log))
	for err == nil && server.URL == "" {
		var line string
		line, err = lines.ReadString('\n')
		if address := printedAddress.FindString(line); address != "" {
			server.URL = address + "/"
		}
	}
	go func() {
		_, _ = io.Copy(io.Discard, lines)
		close(server.drained)
	}()
	if server.URL == "" {
		server.Stop()
		return nil, fmt.Errorf("lakeglass serve ended before it printed its address:\n%s", server.Log())
	}
	return server, nil
}

func (s *Server) start() (output io.Reader, err error) {
	if output, err = s.command.StdoutPipe(); err != nil {
		return nil, err
	}
	s.command.Stderr = s.command.Stdout
	return output, s.command.Start()
}

// Pid is the id of the server's process.
func (s *Server) Pid() int { return s.command.Process.Pid }

// Stop ends the server and removes its state. It may be called again.
func (s *Server) Stop() {
	_ = s.command.Process.Kill()
	<-s.drained
	_ = s.command.Wait()
	_ = os.RemoveAll(s.state)
}

// Log is all that the server printed. It waits for the server to end.
func (s *Server) Log() string {
	<-s.drained
	return s.log.String()
}
