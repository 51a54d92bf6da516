package atomicfile

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
)

// HiddenPrefix starts with a dot, which keeps a draft out of a folder that is being read as a table.
const HiddenPrefix = ".lakeglass-"

// draftPrefix has a digest in place of the name, which may be as long as names can be.
func draftPrefix(path string) string {
	return fmt.Sprintf("%s%08x-", HiddenPrefix, crc32.ChecksumIEEE([]byte(filepath.Base(path))))
}

func beside(path, prefix string) string { return filepath.Join(filepath.Dir(path), prefix+rand.Text()) }

func newDraftName(path string) string { return beside(path, draftPrefix(path)) }

// removeAbandoned removes the drafts of path that killed processes left. A living one holds the lock of its draft.
func removeAbandoned(path string) {
	folder, prefix := filepath.Dir(path), draftPrefix(path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || !entry.IsDir() && !entry.Type().IsRegular() {
			continue
		}
		draft := filepath.Join(folder, entry.Name())
		unlock, locked := lock(draft)
		// A lock may not reach another machine. Its writer then finds the draft gone, and never half emptied.
		if doomed := newDraftName(path); locked && os.Rename(draft, doomed) == nil {
			_ = os.RemoveAll(doomed)
		}
		unlock()
	}
}

// A draftError speaks of the path that the caller knows.
type draftError struct {
	error
	draft, path string
}

func (e draftError) Error() string { return strings.ReplaceAll(e.error.Error(), e.draft, e.path) }
func (e draftError) Unwrap() error { return e.error }
