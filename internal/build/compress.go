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

func encode(file *site.File, extension string, quick bool, newWriter func(io.Writer, bool) io.WriteCloser) (*site.Body, error) {
	cachePath := filepath.Join(cacheFolder, file.Hash+extension)
	if best, err := os.ReadFile(cachePath); err == nil {
		return site.BodyOf(best), nil
	}
	if !quick && file.Name == site.Engine {
		log.Printf("Writing %s%s at the highest level; -quick skips this.", file.Name, extension)
	}
	var encoded bytes.Buffer
	writer := newWriter(&encoded, quick)
	_, err := io.Copy(writer, file.Content.Reader())
	if err = errors.Join(err, writer.Close()); err == nil && !quick {
		err = atomicfile.WriteBytes(cachePath, encoded.Bytes())
	}
	return site.BodyOf(encoded.Bytes()), err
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
