package folder

import (
	"fmt"
	"path"
	"strings"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
)

const deletedRows = "its data files alone would include deleted rows"

// refuseTableFormats stops a Delta, Iceberg or Hudi table from being read as plain
// files, which would bring back the rows that its log has deleted or replaced.
func refuseTableFormats(listing source.Listing) error {
	if !listing.Folder && len(listing.Entries) == 1 {
		return nil
	}
	var stray error
	for _, entry := range listing.Entries {
		folder, name := path.Split("/" + entry.Path)
		root, _, inLog := strings.Cut(folder, "/_delta_log/")
		switch {
		case inLog && root != "":
			return fmt.Errorf("%s: holds a Delta Lake table in %s; open that folder by itself, since %s", listing.Name, root[1:], deletedRows)
		case inLog || isDeltaCommit(name):
			return fmt.Errorf("%s: holds the log of a Delta Lake table (%s); open the whole folder that has _delta_log in it, since %s",
				listing.Name, entry.Path, deletedRows)
		case strings.HasSuffix(folder, "/metadata/") && filetype.IsIcebergMetadata(name):
			if root = strings.TrimSuffix(folder, "/metadata/"); root != "" {
				return fmt.Errorf("%s: holds an Iceberg table in %s; open that folder by itself, since %s", listing.Name, root[1:], deletedRows)
			}
			fallthrough
		case filetype.IsIcebergMetadata(name):
			return fmt.Errorf("%s: holds the metadata of an Iceberg table (%s); open the whole folder that has metadata in it, since %s",
				listing.Name, entry.Path, deletedRows)
		case strings.Contains(folder, "/.hoodie/"):
			return fmt.Errorf("%s: holds a Hudi table (%s), which Lakeglass cannot read; %s", listing.Name, entry.Path, deletedRows)
		case stray == nil && (isDeletionVector(name) || strings.Contains(folder, "/_change_data/")):
			stray = fmt.Errorf("%s: is part of a Delta Lake table, without the log (it has %s); open the whole folder that has _delta_log in it, since %s",
				listing.Name, entry.Path, deletedRows)
		}
	}
	return stray
}

func isDeltaCommit(name string) bool {
	return len(name) == len("00000000000000000000.json") && strings.HasPrefix(name, "00000000") && strings.TrimLeft(name, "0123456789") == ".json"
}

func isDeletionVector(name string) bool {
	return strings.HasPrefix(name, "deletion_vector_") && strings.HasSuffix(name, ".bin")
}
