package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
)

const (
	metadataFolder = "metadata"
	hintFile       = "version-hint.text"
	// mostRivals is how many metadata files are read to tell which is the newest.
	mostRivals = 16
)

// home is where a table's files are.
type home struct {
	name   string
	folder source.Folder
	files  source.FileOpener
}

// metadataNames leaves out the hidden files that writers and copying leave behind.
func metadataNames(ctx context.Context, folder source.Folder) ([]string, error) {
	names, err := folder.List(ctx, metadataFolder)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name[0] == '.' || !filetype.IsIcebergMetadata(name) })
	slices.Sort(names)
	return names, err
}

// numberOf reads the names "v3.metadata.json" and "00003-<uuid>.metadata.json". Any other has none.
func numberOf(name string) int64 {
	digits, _, _ := strings.Cut(name, "-")
	if rest, plain := strings.CutPrefix(name, "v"); plain {
		digits, _, _ = strings.Cut(rest, ".")
	} else if len(name) > 36 && name[8] == '-' && name[13] == '-' && name[18] == '-' && name[23] == '-' && name[36] == '.' {
		return unknown // a bare UUID may start with digits
	}
	if number, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return number
	}
	return unknown
}

// leaders returns the names that may be the newest: those with the highest number, and those with none.
func leaders(names []string) []string {
	highest := int64(unknown)
	for _, name := range names {
		highest = max(highest, numberOf(name))
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return numberOf(name) != highest && numberOf(name) != unknown })
}

// newest reads the table's current metadata. Only a catalog knows for certain which that is, so a doubt is an error.
func (h home) newest(ctx context.Context, names []string, leftOut int) (*metadata, error) {
	candidates := leaders(names)
	hint, err := h.hint(ctx, candidates)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(candidates, func(name string) bool { return stem(name) == hint }); at >= 0 && len(candidates) > mostRivals {
		candidates = candidates[at : at+1]
	} else if len(candidates) > mostRivals {
		return nil, h.competing(candidates)
	}
	var rivals []*metadata
	held := h.files.Budget().NewAccount()
	defer held.Close()
	for _, name := range candidates {
		m, err := h.readMetadata(ctx, metadataFolder+"/"+name)
		if errors.Is(err, errIncomplete) && len(names) > 1 && leftOut < mostRivals {
			return h.newestWithout(ctx, names, leftOut, name, err)
		} else if err != nil {
			return nil, err
		}
		if err := held.Reserve(m.size); err != nil {
			return nil, fmt.Errorf("%s: its newest metadata files go %w", h.name, err)
		}
		rivals = append(rivals, m)
	}
	unbeaten := slices.DeleteFunc(slices.Clone(rivals), func(m *metadata) bool {
		return slices.ContainsFunc(rivals, func(other *metadata) bool { return other.supersedes(m) })
	})
	if len(unbeaten) == 1 {
		return unbeaten[0], h.checkSuccessor(ctx, names, unbeaten[0])
	}
	if at := slices.IndexFunc(unbeaten, func(m *metadata) bool { return stem(m.name()) == hint }); at >= 0 {
		return unbeaten[at], nil
	}
	return nil, h.competing(candidates)
}

// newestWithout passes over a file that a writer may still be busy with.
func (h home) newestWithout(ctx context.Context, names []string, leftOut int, name string, cause error) (*metadata, error) {
	m, err := h.newest(ctx, slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name }), leftOut+1)
	if isPassing(ctx, err) {
		return nil, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		return nil, cause
	}
	m.notices = append(m.notices, fmt.Sprintf("%s of %s is incomplete and was left out; it may still be being written or copied.", name, h.name))
	return m, nil
}

func (h home) competing(names []string) error {
	listed := strings.Join(names[:min(len(names), 4)], ", ")
	if len(names) > 4 {
		listed += fmt.Sprintf(" and %d more", len(names)-4)
	}
	return fmt.Errorf("%s: several metadata files compete to be the newest (%s), as after a failed commit or when a table is made anew in one place; "+
		"only its catalog knows which counts, so open that file by itself", h.name, listed)
}

// hint is the name, less its extensions, that the folder's hint file gives. It may be stale, so it only settles ties.
func (h home) hint(ctx context.Context, candidates []string) (hint string, err error) {
	if len(candidates) < 2 {
		return "", nil
	}
	err = h.read(ctx, h.folder.Object(metadataFolder+"/"+hintFile, ""), largestHint, func(data []byte, _ *source.Reader) error {
		hint = strings.TrimSpace(string(data))
		return nil
	})
	if isPassing(ctx, err) {
		return "", cmp.Or(ctx.Err(), err)
	} else if _, err := strconv.ParseUint(hint, 10, 63); err == nil {
		return "v" + hint, nil
	}
	return stem(hint), nil
}

func stem(name string) string {
	name, _, _ = strings.Cut(name, ".metadata.json")
	return filetype.Unwrapped(name)
}

func (m *metadata) name() string { return path.Base(m.path) }

func (m *metadata) logs(name string) bool {
	return slices.ContainsFunc(m.MetadataLog, func(earlier loggedMetadata) bool { return path.Base(earlier.File) == name })
}

// supersedes reports whether m was written after old, and on top of it.
func (m *metadata) supersedes(old *metadata) bool {
	if m == old || m.UUID != old.UUID {
		return false
	}
	builds := old.current == nil || m.byID[old.current.id()] != nil
	return m.logs(old.name()) || builds && m.Updated > old.Updated && numberOf(m.name()) != numberOf(old.name())
}

// checkSuccessor notices a table that was dropped and made anew in the same folder, where the old one has the higher numbers.
func (h home) checkSuccessor(ctx context.Context, names []string, chosen *metadata) error {
	uses := map[int64]int{}
	for _, name := range names {
		uses[numberOf(name)]++
	}
	strays := leaders(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return uses[numberOf(name)] == 1 || name == chosen.name() || chosen.logs(name)
	}))
	for _, name := range strays[:min(len(strays), mostRivals)] {
		if m, err := h.readMetadata(ctx, metadataFolder+"/"+name); isPassing(ctx, err) {
			return cmp.Or(ctx.Err(), err)
		} else if err == nil && m.UUID != chosen.UUID && m.Updated > chosen.Updated {
			return h.competing([]string{chosen.name(), name})
		}
	}
	return nil
}

// read lends the whole of a file that has at most so many bytes.
func (h home) read(ctx context.Context, object source.Object, most int64, use func([]byte, *source.Reader) error) error {
	return h.files.Bytes(ctx, object, func(r *source.Reader) error {
		if r.Size == unknown {
			return errors.New("its size is unknown")
		} else if r.Size > most {
			return source.TooLarge("it", most)
		}
		if err := r.Memory.Reserve(r.Size); err != nil {
			return err
		}
		data := make([]byte, r.Size)
		if err := r.ReadAt(ctx, data, 0); err != nil {
			return err
		}
		return use(data, r)
	})
}
