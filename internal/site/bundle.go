package site

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// BundlePath is where, below the assets folder, the site is kept. It is one file so that
// a compiler running beside a build embeds either the old site or the new one, never a mix.
const BundlePath = "built/site.zip"

// The bundle stores each form uncompressed, as hash/name/form, so that it can be read in place.
var formNames = [...]string{"plain", "gzip", "brotli"}

func (f *File) forms() [len(formNames)]**Body { return [...]**Body{&f.Content, &f.Gzip, &f.Brotli} }

// Encode writes the bundle that Load reads.
func (s Site) Encode(w io.Writer) error {
	bundle := zip.NewWriter(w)
	for _, file := range s {
		for i, body := range file.forms() {
			if *body == nil {
				continue
			}
			entry, err := bundle.CreateHeader(&zip.FileHeader{Name: file.Hash + "/" + file.Name + "/" + formNames[i], Method: zip.Store})
			if err == nil {
				_, err = io.Copy(entry, (*body).Reader())
			}
			if err != nil {
				return err
			}
		}
	}
	return bundle.Close()
}

// Load reads the site's index from the assets folder. If it was never built, the error is fs.ErrNotExist.
// The bundle stays open, since the bodies are read from it.
func Load(assets fs.FS) (Site, error) {
	bundle, err := assets.Open(BundlePath)
	if err != nil {
		return nil, err
	}
	s, err := index(bundle)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read the built page: %w", err), bundle.Close())
	}
	return s, nil
}

func index(bundle fs.File) (Site, error) {
	from, ok := bundle.(io.ReaderAt)
	if !ok {
		return nil, errors.New("it cannot be read in place")
	}
	info, err := bundle.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(from, info.Size())
	if err != nil {
		return nil, err
	}
	var s Site
	for _, entry := range archive.File {
		hash, rest, _ := strings.Cut(entry.Name, "/")
		name, form, _ := strings.Cut(rest, "/")
		offset, err := entry.DataOffset()
		if err != nil {
			return nil, err
		}
		if len(s) == 0 || s[len(s)-1].Name != name {
			s = append(s, File{Name: name, Hash: hash})
		}
		for i, body := range s[len(s)-1].forms() {
			if formNames[i] == form {
				*body = &Body{from, offset, int64(entry.UncompressedSize64)}
			}
		}
	}
	return s, nil
}
