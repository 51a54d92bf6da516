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
)

// Server is a running `lakeglass serve`.
type Server struct {
	// URL is the page's address. It ends in a slash.
	URL     string
	command *exec.Cmd
}

var printedAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// Root is the project's folder: the nearest one at or above the working
// directory that holds go.mod.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("found no go.mod at or above the working directory")
		}
		dir = parent
	}
}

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

// Serve starts the built program on a free loopback port, with the given sources.
func Serve(ctx context.Context, sources ...string) (*Server, error) {
	binary, err := Binary()
	if err != nil {
		return nil, err
	}
	arguments := append([]string{"serve", "--addr", "127.0.0.1:0", "--no-open"}, sources...)
	server := &Server{command: exec.CommandContext(ctx, binary, arguments...)}
	output, err := server.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	server.command.Stderr = server.command.Stdout
	if err := server.command.Start(); err != nil {
		return nil, err
	}
	var printed strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address := printedAddress.FindString(lines.Text()); address != "" {
			server.URL = address + "/"
			go func() { _, _ = io.Copy(os.Stderr, output) }()
			return server, nil
		}
		printed.WriteString("\n" + lines.Text())
	}
	server.Stop()
	return nil, fmt.Errorf("lakeglass serve ended before it printed its address:%s", printed.String())
}

// Stop ends the server.
func (s *Server) Stop() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}
