package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lakeglass/explore"
	"lakeglass/explore/internal/access"
	"lakeglass/internal/atomicfile"
	"lakeglass/internal/hidden"
)

// Folder says how WriteFolder lays rows out.
type Folder struct {
	// Format is Parquet or Vortex.
	Format Format
	// PartitionBy names a column for each level of "name=value" folders. The files leave these columns out.
	PartitionBy []string
	// Overwrite allows replacing a folder that holds nothing but partitions and files of these two formats.
	Overwrite bool
}

// WriteFolder writes all of the result's rows as a Hive-partitioned folder. If anything fails, path stays as it was.
// A path that exists without Overwrite gives an error that is fs.ErrExist. The notices are those of Write.
func WriteFolder(ctx context.Context, path string, result *explore.Result, folder Folder) (notices []string, err error) {
	if folder.Format != Parquet && folder.Format != Vortex {
		return nil, fmt.Errorf("a partitioned folder holds parquet or vortex, not %s", folder.Format)
	}
	format, err := folder.Format.writers()
	if err != nil {
		return nil, err
	}
	rows := access.RowsOf(ctx, result)
	keys, err := findKeys(rows.Fields, folder.PartitionBy)
	if err != nil {
		return nil, err
	}
	mayReplace := func(existing string) error {
		if !folder.Overwrite {
			return fmt.Errorf("%s: %w", path, fs.ErrExist)
		}
		return checkReplaceable(existing)
	}
	err = atomicfile.WriteFolder(path, mayReplace, func(draft string) (err error) {
		if rows, notices, err = format.Adapt(rows); err != nil {
			return err
		}
		return newPartitioner(draft, "."+string(folder.Format), format, rows.Fields, keys).writeAll(ctx, rows)
	})
	return notices, err
}

// checkReplaceable keeps a slip of the hand from deleting a project, or a table with its history.
func checkReplaceable(root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return errors.Join(err, fmt.Errorf("%s is not a folder", root))
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := entry.Name()
		format := Format(strings.TrimPrefix(filepath.Ext(name), "."))
		marker := hidden.Path(name) && (format == "crc" || strings.HasPrefix(name, "_") && format == "" || name == ".DS_Store")
		if entry.IsDir() && strings.Contains(name, "=") || entry.Type().IsRegular() && (format == Parquet || format == Vortex || marker) {
			return nil
		}
		return fmt.Errorf("%s was not replaced: it holds %s, which is no part of a partitioned folder", root, path)
	})
}
