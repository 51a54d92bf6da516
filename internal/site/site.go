// Package site describes the built page: the build writes it, and the server and the static site publish it.
package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"regexp"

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
	FullEngine   = "engine-full.wasm"
	Sample       = "sample.tar"
	ViewsWorker  = "views.js"
	Views        = "views.wasm"
	ExportWorker = "export.js"
	Export       = "export.wasm"

	// These are for installing the page. OfflineWorker is the service worker less its list of files.
	SmallIcon     = "icon-192.png"
	LargeIcon     = "icon-512.png"
	OfflineWorker = "offline.js"
)

const assetFolder = "assets/"

// Policy is the page's Content-Security-Policy, less the directives that a meta tag cannot carry.
const Policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self'; " +
	"img-src 'self' blob: data:; manifest-src 'self'; connect-src 'self' http: https:; base-uri 'none'; form-action 'self'"

// A Site is the files that the page loads.
type Site []File

// A File is one asset with its precompressed forms, which are nil where they would not help.
type File struct {
	Name, Hash            string
	Content, Gzip, Brotli *Body
}

// A Body is bytes that are read where they lie. The page is tens of megabytes,
// and on the heap a copy of it would cost twice that.
type Body struct {
	from         io.ReaderAt
	offset, size int64
}

// BodyOf wraps bytes that are in memory.
func BodyOf(content []byte) *Body {
	return &Body{from: bytes.NewReader(content), size: int64(len(content))}
}

// Size is the number of bytes, and 0 for no body.
func (b *Body) Size() int64 {
	if b == nil {
		return 0
	}
	return b.size
}

// Reader returns a reader of its own to each caller.
func (b *Body) Reader() *io.SectionReader { return io.NewSectionReader(b.from, b.offset, b.size) }

// Bytes returns a copy of the body.
func (b *Body) Bytes() ([]byte, error) { return io.ReadAll(b.Reader()) }

// Hash names content in paths and cache keys.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}

// Path changes whenever the content does, and still ends in the file's plain name.
func (f File) Path() string {
	return assetFolder + f.Hash + "/" + f.Name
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

func (s Site) link(prefix, name string) string {
	if file, ok := s.Find(name); ok {
		return prefix + file.Path()
	}
	return ""
}

// staticImport matches esbuild's minified imports, and not the import() of a part that loads on first use.
var staticImport = regexp.MustCompile(`(?:from|import)"\./([\w-]+\.js)"`)

func (s Site) chunks(prefix string) (links []string, err error) {
	script, ok := s.Find(Script)
	if !ok {
		return nil, nil
	}
	code, err := script.Content.Bytes()
	for _, match := range staticImport.FindAllSubmatch(code, -1) {
		links = append(links, s.link(prefix, string(match[1])))
	}
	return links, err
}

// Shell renders the page's HTML for files published below the URL prefix.
// The links to files in settings are filled in here.
func (s Site) Shell(prefix string, settings web.Assets) (_ []byte, err error) {
	if settings.Chunks, err = s.chunks(prefix); err != nil {
		return nil, err
	}
	link := func(name string) string { return s.link(prefix, name) }
	settings.Script, settings.Styles, settings.Icon = link(Script), link(Styles), link(Icon)
	settings.Worker, settings.Engine, settings.Sample = link(Worker), link(Engine), link(Sample)
	settings.FullEngine, settings.ViewsWorker, settings.Views = link(FullEngine), link(ViewsWorker), link(Views)
	settings.ExportWorker, settings.Export = link(ExportWorker), link(Export)
	if !settings.Guest {
		settings.Manifest, settings.ServiceWorker, settings.TouchIcon = Manifest, ServiceWorker, link(SmallIcon)
	}
	var html bytes.Buffer
	err = web.Shell(settings).Render(context.Background(), &html)
	return html.Bytes(), err
}
