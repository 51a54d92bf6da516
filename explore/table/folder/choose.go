package folder

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/hidden"
)

// mostSniffed bounds the files whose first bytes are read to find a folder's format.
const mostSniffed = 16

const foreignReason = "its content is not of the table's format"

// classify sorts a listing into members and skipped files. A folder is a table of one format; files chosen one by one may have any.
func classify(ctx context.Context, listing source.Listing, opener source.FileOpener) (members []*member, skipped []source.Skipped, formatName string, err error) {
	entries := slices.Clone(listing.Entries)
	var format filetype.Type
	var named bool
	if listing.Folder {
		slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Path, b.Path) })
		shown := slices.DeleteFunc(slices.Clone(entries), func(e source.Entry) bool { return hidden.Path(e.Path) })
		if format, named, err = formatOf(ctx, shown, opener); err != nil {
			return nil, nil, "", err
		}
	}
	for _, entry := range entries {
		m := &member{Entry: entry, partitions: parsePartitions(entry.Path)}
		switch part, stated := hidden.Part(entry.Path), filetype.ByName(entry.Path); {
		case !listing.Folder:
		case part != "":
			// A hidden folder is listed once, however much is in it.
			if part != entry.Path {
				part += "/"
			}
			if len(skipped) == 0 || skipped[len(skipped)-1].Path != part {
				skipped = append(skipped, source.Skipped{Path: part, Reason: "hidden"})
			}
			continue
		case named && stated.Name == format.Name:
		case stated.Name != "":
			skipped = append(skipped, source.Skipped{Path: entry.Path, Reason: stated.Title + " in a folder of " + format.Title})
			continue
		case named && (hasExtension(entry.Path) || !format.Columnar):
			// Not sniffed: "part-0.parquet.bak" is Parquet, but no part of the table, and any text could pass for CSV.
			skipped = append(skipped, source.Skipped{Path: entry.Path, Reason: "another extension"})
			continue
		default:
			m.doubtful = true
		}
		members = append(members, m)
	}
	return members, skipped, format.Name, nil
}

// formatOf prefers a columnar format, by name and then by content, to the others. It returns the zero Type if nothing tells.
func formatOf(ctx context.Context, entries []source.Entry, opener source.FileOpener) (format filetype.Type, named bool, err error) {
	counts := map[string]int{}
	var bare, others []source.Entry
	for _, entry := range entries {
		switch stated := filetype.ByName(entry.Path); {
		case stated.Name != "":
			counts[stated.Name]++
		case hasExtension(entry.Path):
			others = append(others, entry)
		default:
			bare = append(bare, entry)
		}
	}
	if format = commonest(counts, true); format.Name != "" {
		return format, true, nil
	}
	unnamed := append(bare, others...)
	for _, entry := range unnamed[:min(len(unnamed), mostSniffed)] {
		err := opener.Bytes(ctx, entry.Object, func(r *source.Reader) error {
			head, err := r.Head(ctx, filetype.HeadSize)
			counts[filetype.ByMagic(head).Name]++
			return err
		})
		// It might have made the folder a table of another format. A file that is gone or forbidden fails later, if it is a member.
		if errors.Is(err, source.ErrUndelivered) && !errors.Is(err, fs.ErrPermission) {
			return format, false, err
		}
	}
	if format = commonest(counts, true); format.Name != "" {
		return format, false, nil
	}
	format = commonest(counts, false)
	return format, format.Name != "", nil
}

func commonest(counts map[string]int, columnar bool) (best filetype.Type) {
	most := 0
	for _, t := range filetype.All {
		if t.Columnar == columnar && counts[t.Name] > most {
			best, most = t, counts[t.Name]
		}
	}
	return best
}

// hasExtension is false for the names that Hive and Spark give: "000000_0", "part-00000.c000".
func hasExtension(name string) bool {
	return strings.TrimLeft(strings.TrimPrefix(path.Ext(name), ".c"), ".0123456789") != "" || path.Ext(name) == ".c"
}
