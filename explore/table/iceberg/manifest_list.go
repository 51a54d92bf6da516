package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"lakeglass/explore/internal/source"
)

var errEncrypted = errors.New("it is encrypted, which Lakeglass cannot read")

// manifest is what a manifest list says of one.
type manifest struct {
	manifestKey
	deletes bool
	// The counts are of live entries, and may be unknown.
	size, files, rows int64
	summaries         []summary
}

// manifestKey is all that decides a manifest's entries, which inherit from the list.
type manifestKey struct {
	path string
	// spec, added and firstRowID may be unknown.
	spec                        int
	sequence, added, firstRowID int64
	// undone asks for the entries as they were before the snapshot that added the manifest.
	undone bool
}

// summary describes the values of one partition field throughout a manifest.
type summary struct {
	Null  bool    `avro:"contains_null"`
	NaN   *bool   `avro:"contains_nan"`
	Lower *[]byte `avro:"lower_bound"`
	Upper *[]byte `avro:"upper_bound"`
}

type listRecord struct {
	Path          string    `avro:"manifest_path"`
	Size          int64     `avro:"manifest_length"`
	Spec          int       `avro:"partition_spec_id"`
	Content       int       `avro:"content"`
	Sequence      int64     `avro:"sequence_number"`
	Added         *int64    `avro:"added_snapshot_id"`
	FirstRowID    *int64    `avro:"first_row_id"`
	AddedFiles    *int64    `avro:"added_files_count"`
	ExistingFiles *int64    `avro:"existing_files_count"`
	AddedRows     *int64    `avro:"added_rows_count"`
	ExistingRows  *int64    `avro:"existing_rows_count"`
	Summaries     []summary `avro:"partitions"`
	Encryption    []byte    `avro:"key_metadata"`
	// Older writers have these names for the counts of files.
	AddedDataFiles    *int64 `avro:"added_data_files_count"`
	ExistingDataFiles *int64 `avro:"existing_data_files_count"`
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

func sum(a, b int64) int64 {
	if a < 0 || b < 0 || a+b < 0 {
		return unknown
	}
	return a + b
}

func (r *listRecord) manifest(s *snapshot) *manifest {
	return &manifest{
		manifestKey: manifestKey{
			path: r.Path, spec: r.Spec, sequence: r.Sequence, added: valueOr(r.Added, s.id()), firstRowID: valueOr(r.FirstRowID, unknown),
		},
		deletes: r.Content != 0, size: r.Size, summaries: r.Summaries,
		files: sum(valueOr(cmp.Or(r.AddedFiles, r.AddedDataFiles), unknown), valueOr(cmp.Or(r.ExistingFiles, r.ExistingDataFiles), unknown)),
		rows:  sum(valueOr(r.AddedRows, unknown), valueOr(r.ExistingRows, unknown)),
	}
}

// manifests returns those of a snapshot, or none for nil.
func (st *state) manifests(ctx context.Context, s *snapshot) (all []*manifest, err error) {
	switch {
	case s == nil:
		return nil, nil
	case s.KeyID != "":
		return nil, fmt.Errorf("the manifest list of snapshot %d: %w", s.id(), errEncrypted)
	case s.ManifestList == "" && s.Manifests == nil:
		return nil, fmt.Errorf("snapshot %d is damaged: it has no manifest list", s.id())
	case s.ManifestList == "":
		for _, path := range s.Manifests {
			key := manifestKey{path: path, spec: unknown, added: unknown, firstRowID: unknown}
			all = append(all, &manifest{manifestKey: key, size: unknown, files: unknown, rows: unknown})
		}
		return all, nil
	}
	return cached(st.cache, s.ManifestList, func() (_ []*manifest, size int64, err error) {
		err = readRecords(ctx, st, st.paths.metadataFile(s.ManifestList), unknown, requireFields("manifest list", "manifest_path"),
			func(record *listRecord, r *source.Reader) error {
				if len(record.Encryption) > 0 {
					return errEncrypted
				}
				bytes := int64(160 + len(record.Path) + 128*len(record.Summaries))
				for _, field := range record.Summaries {
					bytes += int64(len(valueOr(field.Lower, nil)) + len(valueOr(field.Upper, nil)))
				}
				all, size = append(all, record.manifest(s)), size+bytes
				return r.Memory.Reserve(bytes)
			})
		if err == nil && len(all) == 0 && cmp.Or(s.Summary["total-data-files"], "0") != "0" {
			err = errors.New("it is empty, though the snapshot has files; it may still be being written or copied")
		}
		if err != nil {
			return nil, 0, fmt.Errorf("the manifest list of snapshot %d cannot be read: %w", s.id(), err)
		}
		return all, size, nil
	})
}

// requireFields refuses an Avro file of another sort, whose records would all read as empty.
func requireFields(sort string, names ...string) func(header) error {
	return func(h header) error {
		has := map[string]bool{}
		for _, field := range fieldsAt(h.schema) {
			has[field.Name] = true
		}
		for _, name := range names {
			if !has[name] {
				return fmt.Errorf("not a %s: its records have no %s", sort, name)
			}
		}
		return nil
	}
}
