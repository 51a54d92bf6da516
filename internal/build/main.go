// Command build makes the page, its engine and the sample table, for package assets to embed.
// Run it from the project's folder. Several builds may run at once.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"lakeglass/internal/sample"
	"lakeglass/internal/site"
)

var (
	pageOnly = flag.Bool("page-only", false, "keep the engine and its worker from the last build")
	quick    = flag.Bool("quick", false, "compress lightly, which saves about a minute")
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

	makeEngine, makeWorker := func() ([]byte, error) { return compileEngine(scratch, *symbols) }, bundleWorker
	if *pageOnly {
		last, err := site.Load(os.DirFS("assets"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		makeEngine, makeWorker = keep(last, site.Engine), keep(last, site.Worker)
	}
	steps := []struct {
		name string
		make func() ([]byte, error)
	}{
		{site.Script, bundleScript},
		{site.Styles, bundleStyles},
		{site.Icon, func() ([]byte, error) { return os.ReadFile("assets/icon.svg") }},
		{site.Worker, makeWorker},
		{site.Engine, makeEngine},
		{site.Sample, makeSample},
	}

	var built site.Site
	for _, step := range steps {
		content, err := step.make()
		if err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		file := site.File{Name: step.name, Hash: site.Hash(content), Content: content}
		// The sample is compressed already, and is read by ranges.
		if file.Name != site.Sample {
			if err := compress(&file, *quick); err != nil {
				return fmt.Errorf("%s: %w", file.Name, err)
			}
		}
		built = append(built, file)
	}
	report(built)
	return publish(built, scratch)
}

func keep(last site.Site, name string) func() ([]byte, error) {
	return func() ([]byte, error) {
		file, ok := last.Find(name)
		if !ok {
			log.Printf("No earlier build has %s, so the page will open no tables.", name)
		}
		return file.Content, nil
	}
}

func makeSample() ([]byte, error) {
	var file bytes.Buffer
	err := sample.Write(&file)
	return file.Bytes(), err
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
		if file.Brotli == nil {
			fmt.Printf("%-22s %10d\n", file.Name, len(file.Content))
		} else {
			fmt.Printf("%-22s %10d %10d %10d\n", file.Name, len(file.Content), len(file.Gzip), len(file.Brotli))
		}
	}
}
