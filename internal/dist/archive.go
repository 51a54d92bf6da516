package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"time"
)

// A fixed time lets the same source give the same checksums.
var packedAt = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack gives the kind of archive that the platform's users expect.
func pack(target platform, program []byte) (name string, archive []byte, err error) {
	name = "lakeglass-" + target.system + "-" + target.processor
	if target.system == "windows" {
		archive, err = packZip("lakeglass.exe", program)
		return name + ".zip", archive, err
	}
	archive, err = packTar("lakeglass", program)
	return name + ".tar.gz", archive, err
}

func packTar(name string, program []byte) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program)), ModTime: packedAt}); err != nil {
		return nil, err
	}
	_, err := archive.Write(program)
	err = errors.Join(err, archive.Close(), compressor.Close())
	return packed.Bytes(), err
}

func packZip(name string, program []byte) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: packedAt})
	if err != nil {
		return nil, err
	}
	_, err = entry.Write(program)
	err = errors.Join(err, archive.Close())
	return packed.Bytes(), err
}
