package rangecache

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var content = func() []byte {
	data := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

func fromContent(_ context.Context, into []byte, offset int64) error {
	copy(into, content[offset:])
	return nil
}

// read returns how much had to be fetched.
func read(t *testing.T, c *Cache, key string, start, end int64) int64 {
	t.Helper()
	into := make([]byte, end-start)
	fetched, err := c.ReadAt(context.Background(), key, into, start, fromContent)
	if err != nil || !bytes.Equal(into, content[start:end]) {
		t.Errorf("%s, %d to %d: wrong bytes, or %v", key, start, end, err)
	}
	return fetched
}

func fetches(t *testing.T, c *Cache, key string, start, end, want int64) {
	t.Helper()
	if got := read(t, c, key, start, end); got != want {
		t.Errorf("%s, %d to %d: fetched %d bytes, want %d", key, start, end, got, want)
	}
}

func filesIn(dir string) (paths []string, size int64) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			paths, size = append(paths, path), size+info.Size()
		}
		return nil
	})
	return paths, size
}

func TestOnlyGapsAreFetched(t *testing.T) {
	dir := t.TempDir()
	c := Open(dir, 1<<30, nil)
	fetches(t, c, "a", 100, 200, 100)
	fetches(t, c, "a", 300, 200_000, 199_700)
	fetches(t, c, "a", 150, 350, 100)
	fetches(t, c, "b", 150, 350, 200)
	fetches(t, c, "a", 0, 5<<20, 5<<20-199_900)
	fetches(t, Open(dir, 1<<30, nil), "a", 65_000, 4_500_000, 0)
}

// A later release must find this entry, or keep its own in another folder.
func TestFormatVersionOne(t *testing.T) {
	dir := t.TempDir()
	into := make([]byte, 5)
	_, _ = Open(dir, 1<<20, nil).ReadAt(t.Context(), "key", into, 7, func(_ context.Context, into []byte, _ int64) error {
		copy(into, "bytes")
		return nil
	})
	stored, err := os.ReadFile(filepath.Join(dir, "v1", "2c", "70e12b7a0646f92279f427c7b38e73", "7-12"))
	if string(stored) != "bytes\x3a\x35\x26\xad" {
		t.Errorf("got %q, %v", stored, err)
	}
}

func TestDamagedSegmentIsFetchedAgain(t *testing.T) {
	for name, damage := range map[string]func(path string, stored []byte) error{
		"flipped bit": func(path string, stored []byte) error { stored[70_000] ^= 4; return os.WriteFile(path, stored, 0o600) },
		"cut":         func(path string, stored []byte) error { return os.WriteFile(path, stored[:len(stored)-1], 0o600) },
		"empty":       func(path string, _ []byte) error { return os.WriteFile(path, nil, 0o600) },
		"zeros":       func(path string, stored []byte) error { return os.WriteFile(path, make([]byte, len(stored)), 0o600) },
		"misnamed": func(path string, _ []byte) error {
			return os.Rename(path, filepath.Join(filepath.Dir(path), "1-100001"))
		},
		"a folder": func(path string, _ []byte) error { return errors.Join(os.Remove(path), os.MkdirAll(path+"/x", 0o700)) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			c := Open(dir, 1<<30, nil)
			read(t, c, "a", 0, 100_000)
			paths, _ := filesIn(dir)
			stored, err := os.ReadFile(paths[0])
			if err = errors.Join(err, damage(paths[0], stored)); err != nil {
				t.Fatal(err)
			}
			fetches(t, c, "a", 0, 100_000, 100_000)
		})
	}
}

type fullDisk struct{ io.Writer }

func (d fullDisk) Write(data []byte) (int, error) {
	written, _ := d.Writer.Write(data[:len(data)/2])
	return written, syscall.ENOSPC
}

func TestFullDiskIsReportedOnceAndLeavesNothing(t *testing.T) {
	var faults []error
	dir, usual := t.TempDir(), throughDisk
	c := Open(dir, 1<<30, func(err error) { faults = append(faults, err) })
	throughDisk = func(file io.Writer) io.Writer { return fullDisk{file} }
	fetches(t, c, "a", 0, 100_000, 100_000)
	fetches(t, c, "a", 0, 100_000, 100_000)
	throughDisk = usual
	if paths, _ := filesIn(dir); len(paths) > 0 || len(faults) != 1 || !errors.Is(faults[0], syscall.ENOSPC) {
		t.Errorf("left %q, and reported %v", paths, faults)
	}
	read(t, c, "a", 0, 100_000)
	fetches(t, c, "a", 0, 100_000, 0)
}

func TestLongestUnusedGoFirst(t *testing.T) {
	const limit = 1 << 20
	dir := t.TempDir()
	c := Open(dir, limit, nil)
	for i := range 40 {
		read(t, c, fmt.Sprint(i), 0, 100_000)
		// File times may be too coarse to order reads this quick.
		paths, size := filesIn(dir)
		for _, path := range paths {
			info, _ := os.Stat(path)
			_ = os.Chtimes(path, time.Time{}, info.ModTime().Add(-time.Second))
		}
		if fetches(t, c, "0", 0, 100_000, 0); size > limit {
			t.Fatalf("the cache has %d bytes", size)
		}
	}
	fetches(t, c, "39", 0, 100_000, 0)
	fetches(t, c, "1", 0, 100_000, 100_000)
	fetches(t, c, "larger than the cache", 0, 2*limit, 2*limit)
	fetches(t, c, "0", 0, 100_000, 0)
}

func TestReadersOfOneRangeShareADownload(t *testing.T) {
	c := Open(t.TempDir(), 1<<30, nil)
	var fetched atomic.Int64
	var readers sync.WaitGroup
	for i := range int64(50) {
		readers.Go(func() { fetched.Add(read(t, c, "a", i*1000, 1_000_000+i*1000)) })
	}
	if readers.Wait(); fetched.Load() != 1_049_000 {
		t.Errorf("fetched %d bytes of a stretch of 1,049,000", fetched.Load())
	}
}

const churnLimit = 2 << 20

func churn(t *testing.T, dir string, reads int) {
	c := Open(dir, churnLimit, func(err error) { t.Error(err) })
	for range reads {
		start := rand.Int64N(1 << 20)
		if read(t, c, fmt.Sprint(rand.N(4)), start, start+1+rand.Int64N(200_000)); t.Failed() {
			return
		}
	}
}

func TestTwoProcessesShareAFolderAndOneIsKilled(t *testing.T) {
	const variable = "RANGECACHE_TEST_FOLDER"
	if dir := os.Getenv(variable); dir != "" {
		churn(t, dir, 20)
		fmt.Println("churning")
		churn(t, dir, 1<<30)
		return
	}
	dir := t.TempDir()
	for range 3 {
		other := exec.Command(os.Args[0], "-test.run="+t.Name())
		other.Env = append(os.Environ(), variable+"="+dir)
		output, _ := other.StdoutPipe()
		if err := other.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = output.Read(make([]byte, 1))
		churn(t, dir, 200)
		_ = other.Process.Kill()
		if said, _ := io.ReadAll(output); other.Wait() == nil || bytes.Contains(said, []byte("FAIL")) {
			t.Errorf("the other process: %s", said)
		}
	}
	abandoned := filepath.Join(dir, formatFolder, draftPrefix+"1")
	if err := errors.Join(os.WriteFile(abandoned, content, 0o600), os.Chtimes(abandoned, time.Time{}, time.Now().Add(-time.Hour))); err != nil {
		t.Fatal(err)
	}
	churn(t, dir, 50)
	if _, size := filesIn(dir); size > churnLimit {
		t.Errorf("the cache has %d bytes", size)
	}
}
