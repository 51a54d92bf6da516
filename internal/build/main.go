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
	pageOnly = flag.Bool("page-only", false, "keep the WebAssembly modules and their workers from the last build")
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

	workers := []step{
		{site.Worker, func() ([]byte, error) { return bundleWorker("assets/src/engine/worker.ts") }},
		{site.Engine, func() ([]byte, error) { return compileModule("engine", "lean", scratch, *symbols) }},
		{site.FullEngine, func() ([]byte, error) { return compileModule("engine", "", scratch, *symbols) }},
		{site.ViewsWorker, func() ([]byte, error) { return bundleWorker("assets/src/history/worker.ts") }},
		{site.Views, func() ([]byte, error) { return compileModule("views", "", scratch, false) }},
		{site.ExportWorker, func() ([]byte, error) { return bundleWorker("assets/src/exports/worker.ts") }},
		{site.Export, func() ([]byte, error) { return compileModule("export", "", scratch, false) }},
	}
	if *pageOnly {
		last, err := site.Load(os.DirFS("assets"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for i := range workers {
			workers[i].make = keep(last, workers[i].name)
		}
	}
	built, err := run(append(workers,
		step{site.Script, bundleScript},
		step{site.Styles, bundleStyles},
		step{site.Icon, func() ([]byte, error) { return os.ReadFile("assets/icon.svg") }},
		step{site.Sample, packSample},
	))
	if err != nil {
		return err
	}
	report(built)
	return publish(built, scratch)
}

type step struct {
	name string
	make func() ([]byte, error)
}

// run makes the files one by one. Compressing takes the longest, so each is compressed while the next is made.
func run(steps []step) (site.Site, error) {
	built := make(site.Site, len(steps))
	errs := make([]error, len(steps))
	var compressing sync.WaitGroup
	for i, step := range steps {
		content, err := step.make()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.name, err)
		}
		built[i] = site.File{Name: step.name, Hash: site.Hash(content), Content: site.BodyOf(content)}
		compressing.Go(func() {
			if err := compress(&built[i], effortFor(step.name)); err != nil {
				errs[i] = fmt.Errorf("%s: %w", step.name, err)
			}
		})
	}
	compressing.Wait()
	return built, errors.Join(errs...)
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

func keep(last site.Site, name string) func() ([]byte, error) {
	return func() ([]byte, error) {
		file, ok := last.Find(name)
		if !ok {
			log.Printf("No earlier build has %s, so the page will not work.", name)
			return nil, nil
		}
		return file.Content.Bytes()
	}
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
