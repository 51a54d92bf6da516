package testenv

import (
	"io/fs"
	"os"
	"testing"
)

// InMemory returns a store that holds a copy of a folder as "t".
func InMemory(t *testing.T, folder string) *Store {
	t.Helper()
	store, files := &Store{Files: map[string][]byte{}}, os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			store.Files["t/"+name], err = fs.ReadFile(files, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return store
}
