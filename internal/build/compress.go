package main

import (
	"bytes"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"

	"lakeglass/internal/atomicfile"
	"lakeglass/internal/site"
)

const cacheFolder = ".cache/build"

// compress adds the file's gzip and Brotli forms. A quick build still takes the best form if it is cached.
func compress(file *site.File, quick bool) (err error) {
	if file.Gzip, err = encode(file, ".gz", quick, newGzipWriter); err != nil {
		return err
	}
	file.Brotli, err = encode(file, ".br", quick, newBrotliWriter)
	return err
}

func encode(file *site.File, extension string, quick bool, newWriter func(io.Writer, bool) io.WriteCloser) ([]byte, error) {
	run := func() ([]byte, error) {
		var encoded bytes.Buffer
		writer := newWriter(&encoded, quick)
		_, err := writer.Write(file.Content)
		err = errors.Join(err, writer.Close())
		return encoded.Bytes(), err
	}
	key := file.Hash + extension
	if quick && !isCached(key) {
		return run()
	}
	if file.Name == site.Engine && !isCached(key) {
		log.Printf("Writing %s%s at the highest level; -quick skips this.", file.Name, extension)
	}
	return cached(key, run)
}

func newGzipWriter(w io.Writer, quick bool) io.WriteCloser {
	level := gzip.BestCompression
	if quick {
		level = gzip.BestSpeed
	}
	writer, _ := gzip.NewWriterLevel(w, level) // Only an unknown level fails.
	return writer
}

func newBrotliWriter(w io.Writer, quick bool) io.WriteCloser {
	if quick {
		return brotli.NewWriterLevel(w, 1)
	}
	return brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: brotli.BestCompression, LGWin: 24})
}

func isCached(key string) bool {
	_, err := os.Stat(filepath.Join(cacheFolder, key))
	return err == nil
}

// cached returns what produce made for this key, now or in an earlier build.
func cached(key string, produce func() ([]byte, error)) ([]byte, error) {
	path := filepath.Join(cacheFolder, key)
	if content, err := os.ReadFile(path); err == nil {
		return content, nil
	}
	content, err := produce()
	if err != nil {
		return nil, err
	}
	return content, atomicfile.WriteBytes(path, content)
}
