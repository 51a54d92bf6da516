package delta

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

const (
	// overlap is how many small files are asked for at once; a browser answers them in one round trip.
	overlap = 256
	// Files above largeFile are read largeOverlap at a time, to bound the memory in use.
	largeFile    = 128 << 10
	largeOverlap = 2
)

// log reads the files of _delta_log.
type log struct {
	folder source.Folder
	files  source.FileOpener
	large  chan struct{}
}

// isFatal tells an error of this attempt from one of the table, which another file might get around.
func isFatal(err error) bool {
	_, exceeded := errors.AsType[*memory.ExceededError](err)
	return exceeded || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func (l *log) object(name string) source.Object { return l.folder.Object(logFolder+"/"+name, "") }

func (l *log) modified(ctx context.Context, name string) (int64, error) {
	modified, err := l.folder.Modified(ctx, logFolder+"/"+name)
	return modified.UnixMilli(), err
}

func readText(ctx context.Context, r *source.Reader, size int64) (string, error) {
	if size == 0 {
		return "", nil
	}
	if err := r.Memory.Reserve(size); err != nil {
		return "", err
	}
	data := make([]byte, size)
	err := r.ReadAt(ctx, data, 0)
	return unsafe.String(&data[0], size), err
}

func (l *log) readJSON(ctx context.Context, name string) (a *actions, err error) {
	err = l.files.Bytes(ctx, l.object(name), func(r *source.Reader) error {
		if r.Size > largeFile {
			l.large <- struct{}{}
			defer func() { <-l.large }()
		}
		text, err := readText(ctx, r, r.Size)
		if err == nil {
			a, err = parseActions(ctx, text, isCompacted(name))
		}
		return err
	})
	return a, err
}

// readInfo reads no more than the start of a commit whose commitInfo comes first.
func (l *log) readInfo(ctx context.Context, version int64) (info commitInfo, err error) {
	whole := false
	err = l.files.Bytes(ctx, l.object(commitName(version)), func(r *source.Reader) error {
		text, err := readText(ctx, r, min(r.Size, source.SmallFile))
		if a, _ := parseActions(ctx, text, false); a != nil {
			info = a.info
		}
		whole = int64(len(text)) == r.Size
		return err
	})
	if err != nil || whole || info.timestamp != 0 && info.text[len(info.text)-1] == '}' {
		return info, err
	}
	a, err := l.readJSON(ctx, commitName(version))
	if err != nil {
		return commitInfo{}, err
	}
	return a.info, nil
}

// each reads segments many at a time, and hands them over in order, each with the error if it is damaged.
func (l *log) each(ctx context.Context, segments []segment, use func(segment, *actions, error) error) error {
	waiting := l.files.Budget().NewAccount()
	defer waiting.Close()
	for batch := range slices.Chunk(segments, 4*overlap) {
		read, damage := make([]*actions, len(batch)), make([]error, len(batch))
		err := pace.Parallel(ctx, len(batch), overlap, func(ctx context.Context, i int) error {
			if read[i], damage[i] = l.readJSON(ctx, batch[i].name()); damage[i] == nil {
				return waiting.Reserve(read[i].memory())
			} else if isFatal(damage[i]) {
				return damage[i]
			}
			return nil
		})
		for i := 0; i < len(batch) && err == nil; i++ {
			if damage[i] == nil {
				waiting.Release(read[i].memory())
			}
			if err = pace.Check(ctx); err == nil {
				err = use(batch[i], read[i], damage[i])
			}
			read[i] = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func commitsFrom(first, last int64) []segment {
	var segments []segment
	for version := first; version <= last; version++ {
		segments = append(segments, segment{version, version})
	}
	return segments
}
