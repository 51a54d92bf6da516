package main

import (
	"bufio"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain is the command itself in the processes that child starts.
func TestMain(m *testing.M) {
	if limit, err := strconv.ParseUint(os.Getenv("COMMAND_FILE_LIMIT"), 10, 64); err == nil {
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}))
		main()
	}
	m.Run()
}

const anySize = 1 << 30

// child is the command as a process, whose files can grow to a size.
func child(t *testing.T, fileSize int, args ...string) (*exec.Cmd, *screen) {
	command := exec.CommandContext(t.Context(), must(os.Executable()), args...)
	stderr := &screen{}
	command.Env, command.Stderr = append(os.Environ(), fmt.Sprint("COMMAND_FILE_LIMIT=", fileSize)), stderr
	return command, stderr
}

// treeOf gives the content of each file below a folder, and "/" for each folder.
func treeOf(root string) map[string]string {
	tree := map[string]string{}
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if tree[path] = "/"; err == nil && !entry.IsDir() {
			tree[path] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return tree
}

func expectTree(t *testing.T, when string, want map[string]string) {
	t.Helper()
	if got := treeOf("."); !maps.Equal(got, want) {
		t.Errorf("%s, the folder holds %.40q", when, got)
	}
}

var destinations = []string{
	"out.txt", "out.csv", "out.jsonl", "out.arrows", "out.parquet", "out.vortex", "out.xlsx",
	"out --partition-by=k --overwrite", "out --partition-by=k --overwrite --format=vortex",
}

func exportOf(rows int64, destination string) []string {
	return append([]string{"query", fmt.Sprintf("SELECT id %% 2 AS k, md5(string(id)) AS s FROM range(%d)", rows), "--output"}, strings.Fields(destination)...)
}

func TestAFullDiskKeepsTheEarlierOutput(t *testing.T) {
	for _, destination := range destinations {
		t.Chdir(t.TempDir())
		expectOutcome(t, lakeglass(t.Context(), exportOf(3000, destination)...), exitDone, "")
		earlier, largest := treeOf("."), 0
		for _, content := range earlier {
			largest = max(largest, len(content))
		}
		for _, room := range []int{10, largest - 1} {
			command, stderr := child(t, room, exportOf(3000, destination)...)
			_ = command.Run()
			when := fmt.Sprintf("with room for %d bytes of %s", room, destination)
			if says := stderr.String(); command.ProcessState.ExitCode() != exitFailed || !strings.Contains(says, "write "+strings.Fields(destination)[0]) ||
				!strings.HasSuffix(says, ": file too large\n") || strings.Count(says, "\n") != 1 {
				t.Errorf("%s: got %v and %q", when, command.ProcessState, says)
			}
			expectTree(t, when, earlier)
		}
	}
}

func TestAFullDeviceIsAnError(t *testing.T) {
	enterModelCase(t)
	full := must(os.OpenFile("/dev/full", os.O_WRONLY, 0))
	defer full.Close()
	for format := range strings.FieldsSeq("table csv jsonl arrow parquet vortex xlsx") {
		expectOutcome(t, lakeglass(t.Context(), "query", "SELECT 1", "--output", full.Name(), "--format", format), exitFailed, "", "lakeglass: write /dev/full: no space left on device\n")
	}
	for format := range strings.FieldsSeq("table csv jsonl arrow") {
		var stderr strings.Builder
		status := run(t.Context(), strings.Fields("changes orders --follow --from 1 --to 3 --format "+format), full, &stderr)
		expectOutcome(t, outcome{status, "", stderr.String()}, exitFailed, "", "no space left on device\n")
	}
}

// awaitDraft returns once a process holds something open in the current folder.
func awaitDraft(t *testing.T, process *os.Process) {
	here := must(filepath.EvalSymlinks(must(os.Getwd())))
	for start := time.Now(); time.Since(start) < patience; time.Sleep(2 * time.Millisecond) {
		for _, handle := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", process.Pid))) {
			if target, _ := os.Readlink(handle); strings.HasPrefix(target, here+"/") {
				if info, err := os.Stat(handle); err == nil && (info.IsDir() || info.Size() > 0) {
					return
				}
			}
		}
	}
	t.Fatal("no draft appeared")
}

func TestASignalKeepsTheEarlierOutput(t *testing.T) {
	// Otherwise, under nohup, the children would ignore it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	for destination, signals := range map[string][]syscall.Signal{
		"out.csv":                          {syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT},
		"out.xlsx":                         {syscall.SIGKILL, syscall.SIGTERM},
		"out --partition-by=k --overwrite": {syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL},
	} {
		t.Chdir(t.TempDir())
		expectOutcome(t, lakeglass(t.Context(), exportOf(10, destination)...), exitDone, "")
		earlier := treeOf(".")
		for _, sent := range signals {
			command, stderr := child(t, anySize, exportOf(1e9, destination)...)
			must(0, command.Start())
			awaitDraft(t, command.Process)
			must(0, command.Process.Signal(sent))
			_ = command.Wait()
			when := fmt.Sprintf("after %s was %s", destination, sent)
			if sent != syscall.SIGKILL {
				expectOutcome(t, outcome{command.ProcessState.ExitCode(), "", stderr.String()}, exitInterrupted, "", "lakeglass: interrupted\n")
			} else if strings.Contains(destination, "partition") {
				// A folder must have a name, so its draft lasts until the next export, even if that fails.
				expectOutcome(t, lakeglass(t.Context(), append([]string{"query", "SELECT 1 AS k, 1 / 0", "--output"}, strings.Fields(destination)...)...), exitFailed, "")
			}
			expectTree(t, when, earlier)
		}
	}
}

func TestAClosedPipeEndsQuietlyAndLeavesNothing(t *testing.T) {
	source := sharedTable(t)
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", must(os.Getwd()))
	for _, call := range [][]string{
		{"query", "--table", "t=" + source, "TABLE t"},
		{"query", "--table", "t=" + source, "TABLE t", "--format=arrow"},
		{"changes", source, "--follow", "--from=0", "--format=arrow"},
	} {
		command, stderr := child(t, anySize, append(call, "--cache=temporary", "--state-dir=.")...)
		pipe := must(command.StdoutPipe())
		must(0, command.Start())
		must(bufio.NewReader(pipe).ReadByte())
		must(0, pipe.Close())
		if _ = command.Wait(); command.ProcessState.ExitCode() != exitReaderLeft || strings.Contains(stderr.String(), "pipe") {
			t.Errorf("%q: got %v and %q", call, command.ProcessState, stderr)
		}
		expectTree(t, fmt.Sprintf("after %q", call), map[string]string{".": "/", "cache": "/"})
	}
}

func TestAKilledFollowerHasStoredNothing(t *testing.T) {
	enterOrders(t).pay()
	for _, variable := range []string{"HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, must(os.Getwd()))
	}
	before := treeOf(".")
	command, stderr := child(t, anySize, strings.Fields("changes orders --follow --key id --format csv --from 1")...)
	f := &following{t: t, interrupt: func() { _ = command.Process.Kill() }, status: func() int { _ = command.Wait(); return exitDone }}
	command.Stdout = &f.stdout
	must(0, command.Start())
	f.await(stderr, "waiting for")
	expectOutcome(t, f.stop(), exitDone, changesHeader+paid)
	expectTree(t, "after the kill", before)
}
