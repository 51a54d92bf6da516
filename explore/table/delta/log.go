package delta

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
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
	return exceeded || errors.Is(err, source.ErrUndelivered) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func (l *log) object(name string) source.Object { return l.folder.Object(logFolder+"/"+name, "") }

func (l *log) modified(ctx context.Context, name string) (int64, error) {
	modified, err := l.folder.Modified(ctx, logFolder+"/"+name)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", l.object(name).Name, source.FromStore(err))
	}
	return modified.UnixMilli(), nil
}

func readText(ctx context.Context, r *source.Reader, start, end int64) (string, error) {
	size := end - start
	if size == 0 {
		return "", nil
	}
	if err := r.Memory.Reserve(size); err != nil {
		return "", err
	}
	data := make([]byte, size)
	err := r.ReadAt(ctx, data, start)
	return unsafe.String(&data[0], size), err
}

func (l *log) readJSON(ctx context.Context, name string) (*actions, error) {
	return l.readJSONIf(ctx, name, func() bool { return true })
}

// readJSONIf returns nil and no error if the file is no longer wanted when its turn comes.
func (l *log) readJSONIf(ctx context.Context, name string, wanted func() bool) (a *actions, err error) {
	err = l.files.Bytes(ctx, l.object(name), func(r *source.Reader) error {
		if r.Size > largestLogFile {
			return source.TooLarge("it", largestLogFile)
		} else if r.Size > largeFile {
			l.large <- struct{}{}
			defer func() { <-l.large }()
		}
		if !wanted() {
			return nil
		}
		text, err := readText(ctx, r, 0, r.Size)
		if err != nil {
			return err
		}
		if a, err = parseActions(ctx, text, isCompacted(name), r.Memory); err != nil && !isFatal(err) {
			return fmt.Errorf("damaged: %w", err)
		}
		return err
	})
	return a, err
}

// isUnfinished reports whether a commit is empty or ends in the middle of a line. It reads only the end, if that can tell.
func (l *log) isUnfinished(ctx context.Context, version int64) (bool, error) {
	var endsWell bool
	err := l.files.Bytes(ctx, l.object(commitName(version)), func(r *source.Reader) error {
		tail, err := readText(ctx, r, max(r.Size-source.SmallFile, 0), r.Size)
		if at := strings.LastIndexByte(strings.TrimSpace(tail), '\n'); at >= 0 {
			_, damage := parseActions(ctx, strings.TrimSpace(tail)[at:], false, r.Memory)
			endsWell = damage == nil
		}
		return err
	})
	if err == nil && !endsWell {
		_, err = l.readJSON(ctx, commitName(version))
	}
	if isFatal(err) {
		return false, err
	}
	return errors.Is(err, errTorn) || errors.Is(err, errEmpty), nil
}

// readInfo reads no more than the start of a commit whose commitInfo comes first.
func (l *log) readInfo(ctx context.Context, version int64) (info commitInfo, err error) {
	whole := false
	err = l.files.Bytes(ctx, l.object(commitName(version)), func(r *source.Reader) error {
		text, err := readText(ctx, r, 0, min(r.Size, source.SmallFile))
		if a, _ := parseActions(ctx, text, false, r.Memory); a != nil {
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

// each reads segments many at a time, and hands them over in order, each with the error if it cannot be read.
func (l *log) each(ctx context.Context, segments []segment, use func(segment, *actions, error) error) error {
	if len(segments) > mostCommits {
		return fmt.Errorf("that takes reading %w", source.TooMany("commits of "+logFolder, mostCommits))
	}
	type result struct {
		actions *actions
		err     error
		size    int64
	}
	results, account := make([]result, len(segments)), l.files.Budget().NewAccount()
	defer account.Close()
	var waiting atomic.Int64
	read := func(ctx context.Context, i int) error {
		r := &results[i]
		// Large commits make for a short batch.
		wanted := func() bool { return i == 0 || waiting.Load() < account.Budget().Limit()/8 }
		if r.actions != nil || r.err != nil || !wanted() {
			return nil
		}
		if r.actions, r.err = l.readJSONIf(ctx, segments[i].name(), wanted); isFatal(r.err) {
			return r.err
		} else if r.actions != nil {
			r.size = r.actions.memory()
		}
		waiting.Add(r.size)
		return account.Reserve(r.size)
	}
	for len(segments) > 0 {
		err := pace.Parallel(ctx, min(len(segments), 4*overlap), overlap, read)
		for err == nil && len(results) > 0 && (results[0].actions != nil || results[0].err != nil) {
			r := results[0]
			waiting.Add(-r.size)
			account.Release(r.size)
			if err = pace.Check(ctx); err == nil {
				err = use(segments[0], r.actions, r.err)
			}
			results[0] = result{}
			segments, results = segments[1:], results[1:]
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
