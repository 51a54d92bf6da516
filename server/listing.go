package server

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

type listing struct {
	Name   string
	Folder bool
	Files  []listedFile
}

type listedFile struct {
	Path, Location string
	Size           int64
	Modified       time.Time
}

func listSource(source string) (listing, error) {
	info, err := os.Stat(source)
	if err != nil {
		return listing{}, err
	}
	found := listing{Name: info.Name(), Folder: info.IsDir()}
	if !info.IsDir() {
		found.Files = []listedFile{{info.Name(), source, info.Size(), info.ModTime()}}
		return found, nil
	}
	err = fs.WalkDir(os.DirFS(source), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			found.Files = append(found.Files, listedFile{path, filepath.Join(source, path), info.Size(), info.ModTime()})
		}
		return err
	})
	return found, err
}
