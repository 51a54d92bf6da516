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

// effort is a level for each of the two encoders.
type effort struct{ gzip, brotli int }

var (
	light    = effort{gzip.BestSpeed, 1}
	moderate = effort{gzip.DefaultCompression, 5}
	highest  = effort{gzip.BestCompression, brotli.BestCompression}
)

// compress adds the file's gzip and Brotli forms. A lesser effort still takes the best form if it is cached.
func compress(file *site.File, e effort) (err error) {
	if file.Gzip, err = encode(file, ".gz", e, newGzipWriter); err != nil {
		return err
	}
	file.Brotli, err = encode(file, ".br", e, newBrotliWriter)
	return err
}

func encode(file *site.File, extension string, e effort, newWriter func(io.Writer, effort) io.WriteCloser) (*site.Body, error) {
	cachePath := filepath.Join(cacheFolder, file.Hash+"-"+file.Name+extension)
	if best, err := os.ReadFile(cachePath); err == nil {
		return site.BodyOf(best), nil
	}
	if e == highest && filepath.Ext(file.Name) == ".wasm" {
		log.Printf("Writing %s%s at the highest level; -quick skips this.", file.Name, extension)
	}
	var encoded bytes.Buffer
	writer := newWriter(&encoded, e)
	_, err := io.Copy(writer, file.Content.Reader())
	if err = errors.Join(err, writer.Close()); err == nil && e == highest {
		err = atomicfile.WriteBytes(cachePath, encoded.Bytes())
	}
	return site.BodyOf(encoded.Bytes()), err
}

func newGzipWriter(w io.Writer, e effort) io.WriteCloser {
	writer, _ := gzip.NewWriterLevel(w, e.gzip) // Only an unknown level fails.
	return writer
}

func newBrotliWriter(w io.Writer, e effort) io.WriteCloser {
	return brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: e.brotli, LGWin: 24})
}
