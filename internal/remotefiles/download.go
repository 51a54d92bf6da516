package remotefiles

import (
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
)

// largestDownload keeps an endless answer from filling the disk.
const largestDownload = 32 << 30

// download copies the whole file into a temporary one, which lasts as long as the File.
func (w *Web) download(ctx context.Context, place Place) (*File, error) {
	copied, err := createTemporary(cmp.Or(w.options.TempDir, os.TempDir()))
	if err != nil {
		return nil, fmt.Errorf("cannot keep the download: %w", err)
	}
	// Two downloads may differ, whatever the server says.
	place.Key += " " + copied.Name()
	file := &File{Place: place, copied: copied}
	err = Retry(ctx, func() error {
		return w.transfers.send(ctx, place, "", true, func(response *http.Response) (err error) {
			file.Size, err = decode(io.NewOffsetWriter(copied, 0), response, place.Host)
			return err
		})
	})
	if err != nil {
		_ = copied.Close()
		return nil, err
	}
	return file, nil
}

func decode(to io.Writer, response *http.Response, host string) (size int64, err error) {
	var body io.Reader = response.Body
	switch encoding := encodingOf(response); {
	case response.StatusCode != http.StatusOK:
		return 0, fmt.Errorf("%s sends only a part of the file", host)
	case encoding == "gzip" || encoding == "x-gzip":
		if body, err = gzip.NewReader(body); errors.Is(err, gzip.ErrHeader) {
			return 0, fmt.Errorf("%s says that it sends gzip, but does not", host)
		} else if err != nil {
			return 0, Cut(host, err)
		}
	case encoding != "":
		return 0, fmt.Errorf("%s sends the file with the Content-Encoding %.20q, and only gzip can be undone", host, encoding)
	}
	size, err = io.Copy(to, io.LimitReader(body, largestDownload+1))
	if failure, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return 0, fmt.Errorf("cannot keep the download: %w", failure.Err)
	} else if size > largestDownload {
		return 0, fmt.Errorf("the file has more than %d GiB, which is the most that is downloaded", largestDownload>>30)
	}
	return size, Cut(host, err)
}

// createTemporary makes a file that goes when it is closed, or when the process ends in any way.
func createTemporary(folder string) (*os.File, error) {
	name, flags := filepath.Join(folder, "lakeglass-download-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" {
		const deleteOnClose = 0x04000000
		return os.OpenFile(name, flags|deleteOnClose, 0o600)
	}
	file, err := os.OpenFile(name, flags, 0o600)
	if err == nil {
		err = os.Remove(name)
	}
	return file, err
}
