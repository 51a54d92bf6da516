package folder

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/hidden"
)

const foreignReason = "not a Parquet file"

// refuseTableFormats stops a Delta or Iceberg table from being read as plain
// files, which would bring back the rows that its log has deleted or replaced.
func refuseTableFormats(listing source.Listing) error {
	if !listing.Folder {
		return nil
	}
	for _, entry := range listing.Entries {
		folder, name := path.Split("/" + entry.Path)
		format := ""
		switch {
		case strings.Contains(folder, "/_delta_log/"):
			format = "a Delta Lake"
		case strings.HasSuffix(folder, "/metadata/") && strings.Contains(name, ".metadata.json"):
			format = "an Iceberg"
		case strings.Contains(folder, "/.hoodie/"):
			format = "a Hudi"
		default:
			continue
		}
		return fmt.Errorf("%s: holds %s table (%s), which Lakeglass cannot read; its data files alone would include deleted rows",
			listing.Name, format, entry.Path)
	}
	return nil
}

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
