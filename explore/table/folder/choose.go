package folder

import (
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/hidden"
)

const foreignReason = "not a Parquet file"

// choose sorts a listing into members and skipped files, by name alone.
func choose(listing source.Listing, opener source.FileOpener) (members []*member, skipped []source.Skipped) {
	entries := slices.Clone(listing.Entries)
	if listing.Folder {
		slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Path, b.Path) })
	}
	anyClaimed := slices.ContainsFunc(entries, func(e source.Entry) bool { return !hidden.Path(e.Path) && opener.Claimed(e.Path) })
	for _, entry := range entries {
		m := &member{Entry: entry, partitions: parsePartitions(entry.Path)}
		switch part := hidden.Part(entry.Path); {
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
		case opener.Claimed(entry.Path):
		case anyClaimed && hasExtension(entry.Path):
			// Not sniffed: "part-0.parquet.bak" is Parquet, but no part of the table.
			skipped = append(skipped, source.Skipped{Path: entry.Path, Reason: "another extension"})
			continue
		default:
			m.doubtful = true
		}
		members = append(members, m)
	}
	return members, skipped
}

// hasExtension is false for the names that Hive and Spark give: "000000_0", "part-00000.c000".
func hasExtension(name string) bool {
	return strings.TrimLeft(strings.TrimPrefix(path.Ext(name), ".c"), ".0123456789") != "" || path.Ext(name) == ".c"
}
