package scratch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestAKilledProcessLeavesNoFile(t *testing.T) {
	const variable = "LAKEGLASS_TEST_SPILL_TO"
	if folder := os.Getenv(variable); folder != "" {
		file, err := Folder(folder).Create(t.Context())
		if err == nil {
			err = WriteFull(file, make([]byte, 2*bufferBytes), 0)
		}
		fmt.Println(err)
		_, _ = io.ReadAll(os.Stdin)
		runtime.KeepAlive(file)
		return
	}
	if runtime.GOARCH == "wasm" {
		t.Skip("WebAssembly starts no processes")
	}
	folder := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+folder)
	_, inputErr := child.StdinPipe()
	output, outputErr := child.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, child.Start()); err != nil {
		t.Fatal(err)
	}
	if said, _ := bufio.NewReader(output).ReadString('\n'); said != "<nil>\n" {
		t.Errorf("the child said %q", said)
	}
	if err := child.Process.Kill(); err != nil || child.Wait() == nil {
		t.Fatalf("the child was not killed: %v", err)
	}
	if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
		t.Errorf("left %v: %v", left, err)
	}
}

func TestAFailureNamesTheFolderAndTheCause(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	if _, err := Folder(absent).Create(t.Context()); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), absent+": ") {
		t.Errorf("got %v", err)
	}
	if runtime.GOOS != "linux" {
		return
	}
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	if err := WriteFull(diskFile{full}, []byte("rows"), 0); err == nil || !strings.HasPrefix(err.Error(), "/dev: no space left on device; make room") {
		t.Errorf("got %v", err)
	}
}
