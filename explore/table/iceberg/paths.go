package iceberg

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/turn"
)

// paths finds in the table's folder the files that its metadata names by where they were written.
type paths struct {
	home
	version string
	// roots are the places that the folder is a copy of, longest first, each with a final slash.
	roots []string

	// turn is the lock on outside, which has what became of folders outside the roots.
	turn    turn.Lock
	outside map[string]relocation
	misses  atomic.Int64
}

// relocation says that the start of some paths stands for the table's folder, unless they were not found there.
type relocation struct {
	start int
	found bool
}

// mostMisses is how many folders outside the table's are looked for in vain before it is taken that none was copied.
const mostMisses = 64

// mostRoots bounds the work for each path. A file under any older root is searched for.
const mostRoots = 64

func newPaths(h home, m *metadata) *paths {
	p := &paths{home: h, version: m.UUID, turn: turn.New(), outside: map[string]relocation{}}
	if m.Location != "" {
		p.roots = []string{strings.TrimRight(source.BarePath(m.Location), "/") + "/"}
	}
	// A table that has moved keeps its older files' paths.
	for _, s := range slices.Backward(m.Snapshots) {
		if len(p.roots) == mostRoots {
			break
		}
		if root, found := strings.CutSuffix(path.Dir(source.BarePath(s.ManifestList)), "/"+metadataFolder); found && !slices.Contains(p.roots, root+"/") {
			p.roots = append(p.roots, root+"/")
		}
	}
	slices.SortStableFunc(p.roots, func(a, b string) int { return len(b) - len(a) })
	return p
}

func (p *paths) inside(location string) (string, bool) {
	location = source.BarePath(location)
	for _, root := range p.roots {
		if rest, found := strings.CutPrefix(location, root); found {
			return strings.TrimLeft(rest, "/"), true
		}
	}
	return "", false
}

// metadataFile finds a manifest or a list of them. One that was written elsewhere lies beside the metadata file that names it.
func (p *paths) metadataFile(location string) source.Object {
	inner, found := p.inside(location)
	if !found {
		inner = metadataFolder + "/" + path.Base(location)
		if pinned, ok := p.folder.(source.Pinned); ok {
			inner = path.Join(path.Dir(pinned.Path), path.Base(location))
		}
	}
	return p.folder.Object(inner, p.version)
}

// dataFile finds a data or delete file. One that was written outside the table's location is looked for
// in the folder, under ever shorter ends of its path, and failing that is left where it was.
func (p *paths) dataFile(ctx context.Context, location string, size int64) (source.Object, error) {
	if inner, found := p.inside(location); found {
		return p.folder.Object(inner, p.version), nil
	}
	if err := p.turn.Take(ctx); err != nil {
		return source.Object{}, err
	}
	defer p.turn.Give()
	whole := source.BarePath(location)
	moved, known := p.outside[path.Dir(whole)]
	if !known && p.misses.Load() < mostMisses {
		var err error
		if moved, err = p.search(ctx, whole, size); err != nil {
			return source.Object{}, err
		} else if !moved.found {
			p.misses.Add(1)
		}
		p.outside[path.Dir(whole)] = moved
	}
	if moved.found {
		location = whole[moved.start:]
	}
	return p.folder.Object(location, p.version), nil
}

// search fails if it finds nothing and could not look everywhere.
func (p *paths) search(ctx context.Context, location string, size int64) (_ relocation, failure error) {
	start := 0
	for name := range strings.SplitSeq(location, "/") {
		if err := pace.Check(ctx); err != nil {
			return relocation{}, err
		}
		var found bool
		err := p.files.Bytes(ctx, p.folder.Object(location[start:], p.version), func(r *source.Reader) error {
			found = r.Size == size
			return nil
		})
		if found {
			return relocation{start, true}, nil
		}
		// A store may refuse an odd path, and a bucket that may not be listed refuses a key that it lacks.
		if isPassing(ctx, err) && !errors.Is(err, fs.ErrPermission) && !strings.Contains("/"+location[start:], "/.") && fs.ValidPath(location[start:]) {
			failure = cmp.Or(failure, err)
		}
		start += len(name) + 1
	}
	return relocation{}, failure
}
