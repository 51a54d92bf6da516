package rangecache

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A segment is a file named "start-end". It holds those bytes in blocks, each followed by its checksum.
const (
	blockSize    = 64 << 10
	checksumSize = 4
	draftPrefix  = "draft-"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	blocks     = sync.Pool{New: func() any { return new([blockSize + checksumSize]byte) }}
	// throughDisk lets a test fill the disk.
	throughDisk = func(file io.Writer) io.Writer { return file }
)

type span struct{ start, end int64 }

func (s span) len() int64            { return s.end - s.start }
func (s span) has(offset int64) bool { return s.start <= offset && offset < s.end }
func (s span) name() string          { return fmt.Sprintf("%d-%d", s.start, s.end) }

func storedSize(length int64) int64 { return length + (length+blockSize-1)/blockSize*checksumSize }

// segments is what is kept of one file.
type segments struct{ folder, key string }

// checksum covers the block's place too, so that a segment under the wrong name does not pass.
func (s segments) checksum(offset int64, block []byte) uint32 {
	place := binary.BigEndian.AppendUint64([]byte(s.key), uint64(offset))
	return crc32.Update(crc32.Checksum(place, castagnoli), castagnoli, block)
}

func (s segments) list() (kept []span) {
	entries, _ := os.ReadDir(s.folder) // what cannot be listed is a miss
	for _, entry := range entries {
		first, second, _ := strings.Cut(entry.Name(), "-")
		start, startErr := strconv.ParseInt(first, 10, 64)
		if end, err := strconv.ParseInt(second, 10, 64); err == nil && startErr == nil {
			kept = append(kept, span{start, end})
		}
	}
	return kept
}

// read reports whether the segment had the bytes intact, and removes it if not.
func (s segments) read(segment span, into []byte, offset int64) bool {
	path := filepath.Join(s.folder, segment.name())
	if err := s.readBlocks(path, segment, into, offset); err != nil {
		_ = os.Remove(path)
		return false
	}
	// Eviction goes by this time.
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return true
}

func (s segments) readBlocks(path string, segment span, into []byte, offset int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := blocks.Get().(*[blockSize + checksumSize]byte)
	defer blocks.Put(buffer)
	for index := (offset - segment.start) / blockSize; len(into) > 0; index++ {
		start := segment.start + index*blockSize
		size := min(blockSize, segment.end-start)
		if _, err := file.ReadAt(buffer[:size+checksumSize], index*(blockSize+checksumSize)); err != nil {
			return err
		}
		if binary.BigEndian.Uint32(buffer[size:]) != s.checksum(start, buffer[:size]) {
			return errors.New("wrong checksum")
		}
		copied := copy(into, buffer[offset-start:size])
		into, offset = into[copied:], offset+int64(copied)
	}
	return nil
}

func (s segments) write(segment span, data []byte) error {
	// The bytes are someone's shared data, so only this user may read them.
	err := os.MkdirAll(s.folder, 0o700)
	var draft *os.File
	if err == nil {
		draft, err = os.CreateTemp(s.folder, draftPrefix)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // an eviction took the empty folder
	} else if err != nil {
		return err
	}
	w := bufio.NewWriterSize(throughDisk(draft), min(len(data), blockSize)+checksumSize)
	for at := 0; at < len(data); at += blockSize {
		block := data[at:min(at+blockSize, len(data))]
		_, _ = w.Write(block) // Flush reports it
		_, _ = w.Write(binary.BigEndian.AppendUint32(nil, s.checksum(segment.start+int64(at), block)))
	}
	if err = errors.Join(w.Flush(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), filepath.Join(s.folder, segment.name()))
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}
