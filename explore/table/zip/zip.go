// Package zip opens the tables in a zip: a file, a folder of files, or folders with a log.
package zip

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/zipfile"
	"lakeglass/internal/hidden"
)

const (
	name = "zip"
	// largestTotal is the limit on all members together, once they are decompressed.
	largestTotal = 32 << 30
)

// New returns the connector, to be given to explore.NewSession beside those for what the zip holds.
func New() source.Connector { return layer{} }

type layer struct{}

func (layer) Name() string { return name }

func (layer) Over(beneath source.Beneath) source.Store { return &store{beneath: beneath} }

// archive is a listed zip, and folder a folder in it.
type archive struct {
	outer
	members []zipfile.Member // sorted by path
}

type folder struct {
	*archive
	name string
	// prefix ends in a slash, unless it is empty.
	prefix string
}

func (*store) Parts(ctx context.Context, r *source.Reader, listing source.Listing) ([]source.Part, error) {
	members, err := zipfile.List(ctx, r)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(members, func(a, b zipfile.Member) int { return strings.Compare(a.Path, b.Path) })
	var total int64
	for i, m := range members {
		if i > 0 && m.Path == members[i-1].Path {
			return nil, fmt.Errorf("the zip has two files called %s", m.Path)
		}
		if m.IsStored() {
			continue
		}
		if total += min(m.Size, largestTotal+1); total > largestTotal {
			return nil, fmt.Errorf("it decompresses to more than the limit of %s; unzip it first", memory.Size(largestTotal))
		}
	}
	return (&archive{outer{r.Object, r.Size}, members}).parts(listing)
}

func (a *archive) parts(listing source.Listing) ([]source.Part, error) {
	if roots := a.loggedRoots(); len(roots) > 0 {
		if err := filelimit.CheckCount("it", int64(len(roots)), "tables", filelimit.Tables); err != nil {
			return nil, err
		}
		parts, namesakes := make([]source.Part, len(roots)), map[string]int{}
		for _, root := range roots {
			namesakes[strings.ToLower(path.Base(root))]++
		}
		for i, root := range roots {
			own := path.Base(root)
			if len(roots) == 1 {
				own = listing.Name
			} else if namesakes[strings.ToLower(own)] > 1 {
				own = strings.NewReplacer("/", "_", ".", "_").Replace(path.Clean(root))
			}
			parts[i] = source.Part{Key: root, Folder: folder{a, own, root}}
		}
		return parts, nil
	}
	visible := slices.DeleteFunc(slices.Clone(a.members), func(m zipfile.Member) bool { return hidden.Path(m.Path) })
	if len(visible) == 0 {
		return nil, errors.New("the zip is empty, or has only hidden files")
	}
	// A lone file goes by its content, whatever its name says.
	if listing.Entries, listing.Folder = nil, len(visible) > 1; listing.Folder {
		visible = a.members
	}
	for _, m := range visible {
		listing.Entries = append(listing.Entries, source.Entry{Path: m.Path, Object: a.object(m.Path, &m.Place, "")})
	}
	return []source.Part{{Listing: listing}}, nil
}

// loggedRoots returns the prefixes of the Delta and Iceberg tables, less those that lie inside another.
func (a *archive) loggedRoots() (roots []string) {
	for _, m := range a.members {
		inner, file := path.Split(m.Path)
		root, log := path.Split(strings.TrimSuffix(inner, "/"))
		if (log == "_delta_log" || log == "metadata" && filetype.IsIcebergMetadata(file)) && !hidden.Path(root) {
			roots = append(roots, root)
		}
	}
	slices.Sort(roots)
	var outermost []string
	for _, root := range roots {
		if len(outermost) == 0 || !strings.HasPrefix(root, outermost[len(outermost)-1]) {
			outermost = append(outermost, root)
		}
	}
	return outermost
}

func (a *archive) find(wanted string) (int, bool) {
	return slices.BinarySearchFunc(a.members, wanted, func(m zipfile.Member, wanted string) int { return strings.Compare(m.Path, wanted) })
}

type missingError struct{}

func (missingError) Error() string        { return "no such file or folder in the zip" }
func (missingError) Is(target error) bool { return target == fs.ErrNotExist }

func (f folder) Name() string { return f.name }

func (f folder) List(_ context.Context, inner string) (names []string, err error) {
	prefix := strings.TrimPrefix(path.Join(f.prefix, inner)+"/", "/")
	err = missingError{}
	for at, _ := f.find(prefix); at < len(f.members) && strings.HasPrefix(f.members[at].Path, prefix); at++ {
		if err = nil; !strings.Contains(f.members[at].Path[len(prefix):], "/") {
			names = append(names, path.Base(f.members[at].Path))
		}
	}
	return names, err
}

func (f folder) Modified(_ context.Context, file string) (time.Time, error) {
	if at, found := f.find(path.Join(f.prefix, file)); found {
		return f.members[at].Modified, nil
	}
	return time.Time{}, missingError{}
}

func (f folder) Object(file, version string) source.Object {
	if path.IsAbs(file) || strings.Contains(file, ":/") {
		return f.object(file, nil, version)
	}
	if at, found := f.find(path.Join(f.prefix, file)); found {
		return f.object(f.members[at].Path, &f.members[at].Place, version)
	}
	return f.object(path.Join(f.prefix, file), nil, version)
}
