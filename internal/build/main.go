// Command build makes the page, its engine and the sample table, for package assets to embed.
// Run it from the project's folder. Several builds may run at once.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"lakeglass/internal/sample"
	"lakeglass/internal/site"
)

var (
	pageOnly = flag.Bool("page-only", false, "keep the WebAssembly modules from the last build")
	quick    = flag.Bool("quick", false, "compress lightly, which saves about a minute")
	release  = flag.Bool("release", false, "compress at the highest level also the modules that load on first use")
	symbols  = flag.Bool("symbols", false, "keep the engine's function names, for profiles")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := build(); err != nil {
		log.Fatal("build: ", err)
	}
}

func build() error {
	if _, err := os.Stat("assets/built"); err != nil {
		return fmt.Errorf("run this from the project's folder: %w", err)
	}
	if err := os.MkdirAll(cacheFolder, 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(cacheFolder, "scratch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	module := func(name, command, tags string, symbols bool) step {
		if *pageOnly {
			return kept(name)
		}
		return made(name, func() ([]byte, error) { return compileModule(command, tags, scratch, symbols) })
	}
	worker := func(name, entry string) step {
		return made(name, func() ([]byte, error) { return bundleWorker(entry) })
	}
	built, err := run([]step{
		module(site.Engine, "engine", "lean", *symbols),
		module(site.FullEngine, "engine", "", *symbols),
		module(site.Views, "views", "", false),
		module(site.Export, "export", "", false),
		worker(site.Worker, "assets/src/engine/worker.ts"),
		worker(site.ViewsWorker, "assets/src/history/worker.ts"),
		worker(site.ExportWorker, "assets/src/exports/worker.ts"),
		worker(site.OfflineWorker, "assets/src/offline/worker.ts"),
		bundleScripts,
		made(site.Styles, bundleStyles),
		copied(site.Icon),
		copied(site.SmallIcon),
		copied(site.LargeIcon),
		made(site.Sample, packSample),
	})
	if err != nil {
		return err
	}
	report(built)
	return publish(built, scratch)
}

// A step gives some of the site's files.
type step func() (site.Site, error)

func made(name string, produce func() ([]byte, error)) step {
	return func() (site.Site, error) {
		content, err := produce()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return site.Site{{Name: name, Hash: site.Hash(content), Content: site.BodyOf(content)}}, nil
	}
}

func copied(name string) step {
	return made(name, func() ([]byte, error) { return os.ReadFile(filepath.Join("assets", name)) })
}

// kept takes a file from the last build, with its compressed forms.
func kept(name string) step {
	return func() (site.Site, error) {
		last, err := site.Load(os.DirFS("assets"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		file, ok := last.Find(name)
		if !ok {
			return nil, fmt.Errorf("no earlier build has %s; leave out -page-only", name)
		}
		return site.Site{file}, nil
	}
}

// run makes the files one by one. Compressing takes the longest, so each is compressed while the next is made.
func run(steps []step) (site.Site, error) {
	files := make([]site.Site, len(steps))
	errs := make([]error, len(steps))
	var compressing sync.WaitGroup
	for i, step := range steps {
		var err error
		if files[i], err = step(); err != nil {
			return nil, err
		}
		compressing.Go(func() { errs[i] = compressAll(files[i]) })
	}
	compressing.Wait()
	return slices.Concat(files...), errors.Join(errs...)
}

func compressAll(files site.Site) error {
	for i := range files {
		file := &files[i]
		if file.Brotli != nil {
			continue
		}
		if err := compress(file, effortFor(file.Name)); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

func effortFor(name string) effort {
	switch {
	case *quick:
		return light
	case !*release && (name == site.FullEngine || name == site.Views || name == site.Export):
		return moderate
	}
	return highest
}

// packSample writes the sample's folder in the plain tar format that assets/src/files/sample.ts reads.
func packSample() ([]byte, error) {
	files, err := sample.Files()
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		content := files[path].Data
		header := &tar.Header{Name: sample.Name + "/" + path, Size: int64(len(content)), Mode: 0o644, Format: tar.FormatUSTAR}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(content); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return archive.Bytes(), err
}

// publish drafts the bundle outside assets/built, since a compiler would embed whatever it met there.
func publish(built site.Site, scratch string) error {
	draft, err := os.Create(filepath.Join(scratch, "site"))
	if err != nil {
		return err
	}
	if err := errors.Join(built.Encode(draft), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join("assets", site.BundlePath))
}

func report(built site.Site) {
	fmt.Printf("%-22s %10s %10s %10s\n", "bytes", "plain", "gzip", "Brotli")
	for _, file := range built {
		fmt.Printf("%-22s %10d %10d %10d\n", file.Name, file.Content.Size(), file.Gzip.Size(), file.Brotli.Size())
	}
}
