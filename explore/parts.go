package explore

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

// parts returns the tables in a workbook or a zip, and none for any other listing.
func (s *Session) parts(ctx context.Context, listing source.Listing) (parts []source.Part, err error) {
	containers := slices.Concat(containersAmong(s.env.Formats), containersAmong(s.env.Stores))
	if len(containers) == 0 || listing.Folder || len(listing.Entries) != 1 {
		return nil, nil
	}
	err = (&scan.Opener{Env: s.env}).Bytes(ctx, listing.Entries[0].Object, func(r *source.Reader) error {
		head, err := r.Head(ctx, filetype.HeadSize)
		for i := 0; i < len(containers) && filetype.IsZip(head) && parts == nil && err == nil; i++ {
			parts, err = containers[i].Parts(ctx, r, listing)
		}
		return err
	})
	return parts, err
}

func containersAmong[C source.Connector](connectors []C) (containers []source.Container) {
	for _, connector := range connectors {
		if container, ok := any(connector).(source.Container); ok {
			containers = append(containers, container)
		}
	}
	return containers
}

// soundsColumnar reports whether a listing is of a whole file with a name such as Parquet's.
func soundsColumnar(listing source.Listing) bool {
	return len(listing.Entries) == 1 && filetype.ByName(listing.Entries[0].Path).Columnar && !strings.Contains(listing.Name, "/")
}

// openPacked opens one table of a workbook or a zip, and returns nil and no error for any other listing.
// That is the first, unless a slash and a part's key follow the listing's name, which is how the page asks for the others.
func (s *Session) openPacked(ctx context.Context, name string, listing source.Listing) (*openTable, error) {
	if !edition.Full {
		return nil, nil
	}
	file, key, chosen := strings.Cut(listing.Name, "/")
	listing.Name = file
	parts, err := s.parts(ctx, listing)
	if err != nil || parts == nil {
		return nil, err
	}
	at := slices.IndexFunc(parts, func(part source.Part) bool { return !chosen || part.Key == key })
	if at < 0 {
		return nil, fmt.Errorf("%s: it no longer holds %s", file, key)
	}
	t, err := s.openPart(ctx, name, strings.TrimSuffix(file, path.Ext(file)), parts[at])
	if err == nil && !chosen {
		t.others = parts[1:]
	}
	return t, err
}

// openPart takes a stem to put before the part's suffix, which names the table if the name is empty.
func (s *Session) openPart(ctx context.Context, name, stem string, part source.Part) (*openTable, error) {
	if part.Folder != nil {
		t, err := s.openFolder(ctx, name, part.Folder)
		if t == nil && err == nil {
			err = fmt.Errorf("%s: no table connector reads the log in it", part.Folder.Name())
		}
		return t, err
	}
	if part.Suffix != "" {
		part.Listing.Name = stem + "_" + strings.ReplaceAll(part.Suffix, ".", "_") + path.Ext(part.Listing.Name)
	}
	t, err := s.load(ctx, name, part.Listing)
	if err != nil {
		return nil, err
	}
	return s.register(t)
}

// openWithOthers also opens the rest of a workbook or a zip. The first table's answers name them, and say why any is missing.
func (s *Session) openWithOthers(ctx context.Context, name string, listing source.Listing) (*openTable, error) {
	first, err := s.openListing(ctx, name, listing)
	if err != nil || len(first.others) == 0 {
		return first, err
	}
	var outcomes []string
	for _, part := range first.others {
		if t, err := s.openPart(ctx, "", first.name, part); err != nil {
			outcomes = append(outcomes, fmt.Sprintf("%s, which cannot be opened (%v)", part.Key, err))
		} else {
			outcomes = append(outcomes, "the table "+t.name)
		}
	}
	first.notice.Store(new(fmt.Sprintf("%s also holds %s.", listing.Name, strings.Join(outcomes, "; "))))
	return first, nil
}
