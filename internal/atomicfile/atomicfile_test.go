package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestFailureKeepsTheOldContentAndLeavesNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("failed halfway")
	err := Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "new")
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got error %v", err)
	}
	if content, _ := os.ReadFile(path); string(content) != "old" {
		t.Errorf("the file holds %q", content)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestReplacingKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits, and links need a privilege")
	}
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link), WriteBytes(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(target)
	if err != nil {
		t.Fatal(err)
	}
	if info.Size() != 3 || info.Mode().Perm() != 0o600 {
		t.Errorf("the link's target has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestOnlyAbandonedDraftsOfThePathAreRemoved(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("drafts are not locked here")
	}
	path := filepath.Join(t.TempDir(), "out")
	kept := map[string]bool{newDraftName(path): false, newDraftName(path + "2"): true, beside(path, HiddenPrefix+"old-"): true}
	for name := range kept {
		if err := os.MkdirAll(filepath.Join(name, "k=1"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	allow := func(string) error { return nil }
	err := WriteFolder(path, allow, func(living string) error {
		rival := WriteFolder(path, allow, func(string) error { return nil })
		return errors.Join(rival, os.WriteFile(filepath.Join(living, "part"), nil, 0o666))
	})
	if err != nil {
		t.Fatal(err)
	}
	kept[filepath.Join(path, "part")] = true
	for name, want := range kept {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("%s: kept is %t", name, !want)
		}
	}
}
