// Package site describes the built page: the build writes it, and the server and the static site publish it.
package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"

	"lakeglass/web"
)

// The names of the page's files.
const (
	Script = "main.js"
	Styles = "main.css"
	Worker = "worker.js"
	Engine = "engine.wasm"
	Icon   = "icon.svg"

	// These load on first use.
	Sample      = "sample.tar"
	ViewsWorker = "views.js"
	Views       = "views.wasm"
)

// Policy is the page's Content-Security-Policy, less the directives that a meta tag cannot carry.
const Policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self'; " +
	"img-src 'self' blob: data:; connect-src 'self' http: https:; base-uri 'none'; form-action 'self'"

// BundlePath is where, below the assets folder, the site is kept. It is one file so that
// a compiler running beside a build embeds either the old site or the new one, never a mix.
const BundlePath = "built/site.gob"

// A Site is the files that the page loads.
type Site []File

// A File is one asset with its precompressed forms, which are nil where they would not help.
type File struct {
	Name, Hash            string
	Content, Gzip, Brotli []byte
}

// Hash names content in paths and cache keys.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}

// Path changes whenever the content does, and still ends in the file's plain name.
func (f File) Path() string {
	return "assets/" + f.Hash + "/" + f.Name
}

// Find returns the file with that name.
func (s Site) Find(name string) (File, bool) {
	for _, file := range s {
		if file.Name == name {
			return file, true
		}
	}
	return File{}, false
}

// Shell renders the page's HTML for files published below the URL prefix.
// The links to files in settings are filled in here.
func (s Site) Shell(prefix string, settings web.Assets) ([]byte, error) {
	link := func(name string) string {
		if file, ok := s.Find(name); ok {
			return prefix + file.Path()
		}
		return ""
	}
	settings.Script, settings.Styles, settings.Icon = link(Script), link(Styles), link(Icon)
	settings.Worker, settings.Engine, settings.Sample = link(Worker), link(Engine), link(Sample)
	settings.ViewsWorker, settings.Views = link(ViewsWorker), link(Views)
	var html bytes.Buffer
	err := web.Shell(settings).Render(context.Background(), &html)
	return html.Bytes(), err
}

// Encode writes the bundle that Load reads.
func (s Site) Encode(w io.Writer) error {
	return gob.NewEncoder(w).Encode(s)
}

// Load reads the site from the assets folder. If it was never built, the error is fs.ErrNotExist.
func Load(assets fs.FS) (Site, error) {
	bundle, err := assets.Open(BundlePath)
	if err != nil {
		return nil, err
	}
	defer bundle.Close()
	var s Site
	if err := gob.NewDecoder(bundle).Decode(&s); err != nil {
		return nil, fmt.Errorf("read the built page: %w", err)
	}
	return s, nil
}
