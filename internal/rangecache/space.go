package rangecache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// diskBlock is the least that a file takes.
	diskBlock = 4096
	// A draft this old was left by a process that was killed.
	abandonedAfter = 10 * time.Minute
)

// space keeps the folder under its limit. It sees what other processes add only when
// it measures the folder again, which it does after adding an eighth of the limit itself.
type space struct {
	root  string
	limit int64

	mutex       sync.Mutex
	measured    bool
	used, added int64
}

func onDisk(size int64) int64 { return (size + diskBlock - 1) / diskBlock * diskBlock }

// take makes room for a segment, unless it is larger than the cache.
func (s *space) take(size int64) bool {
	if size = onDisk(size); size > s.limit {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.measured || s.used+s.added+size > s.limit || s.added > s.limit/8 {
		s.measured, s.used, s.added = true, s.evict(size), 0
	}
	s.added += size
	return true
}

type stored struct {
	path string
	size int64
	used time.Time
}

// evict removes the segments longest unused until the wanted bytes fit with a tenth to spare, and returns what is left.
func (s *space) evict(wanted int64) (total int64) {
	var all []stored
	_ = filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		info, err := entry.Info()
		switch {
		case err != nil:
		case !strings.HasPrefix(entry.Name(), draftPrefix):
			all, total = append(all, stored{path, onDisk(info.Size()), info.ModTime()}), total+onDisk(info.Size())
		case time.Since(info.ModTime()) < abandonedAfter || os.Remove(path) != nil:
			total += onDisk(info.Size())
		}
		return nil
	})
	if total+wanted <= s.limit {
		return total
	}
	slices.SortFunc(all, func(a, b stored) int { return a.used.Compare(b.used) })
	for _, segment := range all {
		if total+wanted <= s.limit-s.limit/10 {
			break
		}
		if os.Remove(segment.path) == nil {
			total -= segment.size
			_ = os.Remove(filepath.Dir(segment.path)) // fails unless it is empty
		}
	}
	return total
}
