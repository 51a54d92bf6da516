package source

import (
	"encoding/base64"
	"errors"
	"hash/fnv"
	"slices"
	"sort"
	"strings"
	"sync"

	"lakeglass/explore/internal/wire"
)

// Ranges is a set of numbers, as ranges that ascend and do not touch.
type Ranges []ByteRange

func (s *Ranges) Add(r ByteRange) {
	if r.End <= r.Start {
		return
	}
	from := sort.Search(len(*s), func(i int) bool { return (*s)[i].End >= r.Start })
	to := from
	for ; to < len(*s) && (*s)[to].Start <= r.End; to++ {
		r = ByteRange{min(r.Start, (*s)[to].Start), max(r.End, (*s)[to].End)}
	}
	*s = slices.Replace(*s, from, to, r)
}

// Within counts the members that lie in some ranges, which must not overlap.
func (s Ranges) Within(ranges ...ByteRange) (count int64) {
	for _, r := range ranges {
		for i := sort.Search(len(s), func(i int) bool { return s[i].End > r.Start }); i < len(s) && s[i].Start < r.End; i++ {
			count += max(min(s[i].End, r.End)-max(s[i].Start, r.Start), 0)
		}
	}
	return count
}

// Footprint is which bytes of its data files a query asked their stores for, and which columns of which chunks
// it needed, from a store or from the cache. It holds no file's name or location.
// It is safe for concurrent use, and a nil one records nothing.
type Footprint struct {
	mu      sync.Mutex
	paths   []string
	numbers map[string]int64 // of the paths
	files   map[int64]*FileReads
}

// FileReads is a Footprint's part for one file.
type FileReads struct {
	Bytes Ranges
	// needs has a chunk and a path's number in each member, so that a chunk's columns mostly make one range.
	needs Ranges
}

const pathBits = 24

func fileKey(object Object) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(object.ID()))
	return int64(hash.Sum64())
}

func (f *Footprint) file(key int64) *FileReads {
	if f.files == nil {
		f.files = map[int64]*FileReads{}
	}
	if f.files[key] == nil {
		f.files[key] = &FileReads{}
	}
	return f.files[key]
}

func (f *Footprint) need(file *FileReads, chunk int64, path string) {
	number, known := f.numbers[path]
	if !known {
		if f.numbers == nil {
			f.numbers = map[string]int64{}
		}
		number = int64(len(f.paths))
		f.numbers[path], f.paths = number, append(f.paths, path)
	}
	file.needs.Add(ByteRange{chunk<<pathBits + number, chunk<<pathBits + number + 1})
}

// Need is a column of a chunk, by its path in the file.
type Need struct {
	Chunk int
	Path  Path
}

// Record adds what one use of a file took.
func (f *Footprint) Record(object Object, bytes Ranges, needs []Need) {
	if f == nil || len(bytes)+len(needs) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.file(fileKey(object))
	for _, r := range bytes {
		file.Bytes.Add(r)
	}
	for _, need := range needs {
		f.need(file, int64(need.Chunk), strings.Join(need.Path, "\x00"))
	}
}

// Merge adds a footprint that nothing else is using. It may be nil.
func (f *Footprint) Merge(other *Footprint) {
	if other == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for key, theirs := range other.files {
		file := f.file(key)
		for _, r := range theirs.Bytes {
			file.Bytes.Add(r)
		}
		other.eachNeed(theirs, func(chunk int64, path string) { f.need(file, chunk, path) })
	}
}

func (f *Footprint) eachNeed(file *FileReads, visit func(chunk int64, path string)) {
	for _, r := range file.needs {
		for at := r.Start; at < r.End && at%(1<<pathBits) < int64(len(f.paths)); at++ {
			visit(at>>pathBits, f.paths[at%(1<<pathBits)])
		}
	}
}

// Of returns what was read and needed of a file. Nothing may be recorded meanwhile.
func (f *Footprint) Of(object Object) (bytes Ranges, needs []Need) {
	file := f.files[fileKey(object)]
	if file == nil {
		return nil, nil
	}
	f.eachNeed(file, func(chunk int64, path string) { needs = append(needs, Need{int(chunk), strings.Split(path, "\x00")}) })
	return file.Bytes, needs
}

func (f *Footprint) Encode(w *wire.Writer) {
	if f == nil {
		f = &Footprint{}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	w.Strings(f.paths)
	w.Int(len(f.files))
	for key, file := range f.files {
		w.Int64(key)
		file.Bytes.encode(w)
		file.needs.encode(w)
	}
}

func DecodeFootprint(r *wire.Reader) *Footprint {
	f := &Footprint{paths: r.Strings()}
	for range r.Count() {
		file := f.file(r.Int64())
		file.Bytes, file.needs = decodeRanges(r), decodeRanges(r)
	}
	return f
}

func (s Ranges) encode(w *wire.Writer) {
	w.Int(len(s))
	last := int64(0)
	for _, r := range s {
		w.Int64(r.Start - last)
		w.Int64(r.End - r.Start)
		last = r.End
	}
}

func decodeRanges(r *wire.Reader) (s Ranges) {
	last := int64(0)
	for range r.Count() {
		start := last + r.Int64()
		if end := start + r.Int64(); start >= last && end > start {
			s, last = append(s, ByteRange{start, end}), end
		}
	}
	return s
}

// Text lets the page keep a footprint while the engine is replaced by its full build. It is never stored.
func (f *Footprint) Text() string {
	var w wire.Writer
	f.Encode(&w)
	return base64.RawStdEncoding.EncodeToString(w.Data)
}

func ParseFootprint(text string) (*Footprint, error) {
	data, err := base64.RawStdEncoding.DecodeString(text)
	r := &wire.Reader{Data: data}
	if f := DecodeFootprint(r); err == nil && r.Err == nil && len(r.Data) == 0 {
		return f, nil
	}
	return nil, errors.New("it is not a record of what a query read")
}
