package iceberg

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/transform"
	"lakeglass/explore/internal/vector"
)

// version is a set of manifests under one view.
type version struct {
	*state
	view          *view
	data, deletes []*manifest
}

func (st *state) newVersion(v *view, manifests []*manifest) *version {
	ver := &version{state: st, view: v}
	for _, m := range manifests {
		switch {
		case m.files == 0 && !m.undone:
		case m.deletes:
			ver.deletes = append(ver.deletes, m)
		default:
			ver.data = append(ver.data, m)
		}
	}
	return ver
}

// outline describes a snapshot, which may be nil, from its manifest list alone.
func (st *state) outline(ctx context.Context, s *snapshot, under *schema) (*source.Snapshot, error) {
	st.cache.trim()
	v, err := st.view(under)
	if err != nil {
		return nil, st.named(err)
	}
	manifests, err := st.manifests(ctx, s)
	if err != nil {
		return nil, st.named(err)
	}
	ver := st.newVersion(v, manifests)
	bare := source.Snapshot{Schema: v.root.typ.Fields, Detail: ver.detail(s), Notices: st.noticesOf(v)}
	if s == nil {
		return &bare, nil
	}
	outline := bare
	outline.Totals = &source.Totals{Rows: ver.statedRows()}
	outline.Totals.Bytes, _ = strconv.ParseInt(s.Summary["total-files-size"], 10, 64)
	for _, m := range ver.data {
		outline.Unlisted += int(max(m.files, 0))
	}
	outline.List = func(ctx context.Context, hint source.Hint) (_ *source.Snapshot, err error) {
		st.cache.trim()
		listed := bare
		listed.Files, listed.Unlisted, err = ver.list(ctx, hint)
		// Only a scan has columns.
		if err == nil && hint.Columns != nil {
			err = checkFormats(listed.Files)
		}
		return &listed, st.named(err)
	}
	return &outline, nil
}

func (st *state) noticesOf(v *view) []string {
	if !v.misnumbered {
		return st.notices
	}
	return append(slices.Clip(st.notices),
		"The name mapping of "+st.home.name+" does not fit its schema, so files without field ids were read by the schema's names.")
}

// statedRows is unknown if there are deletes.
func (ver *version) statedRows() (rows int64) {
	if len(ver.deletes) > 0 {
		return unknown
	}
	for _, m := range ver.data {
		rows = sum(rows, m.rows)
	}
	return rows
}

func (ver *version) tracksRows() bool {
	return ver.Format >= 3 && !slices.ContainsFunc(ver.data, func(m *manifest) bool { return m.firstRowID == unknown })
}

// list returns the files that partition values and a limit do not rule out, and counts the others.
func (ver *version) list(ctx context.Context, hint source.Hint) (files []*source.DataFile, unlisted int, err error) {
	var wanted []*manifest
	var rows int64
	for _, m := range slices.Backward(ver.data) { // writers put the newest first
		enough := hint.Limit > 0 && rows >= hint.Limit && len(ver.deletes) == 0
		if enough || ver.view.excludesManifest(hint, m, ver.spec(m.spec)) {
			unlisted += int(max(m.files, 0))
		} else {
			wanted, rows = append(wanted, m), rows+max(m.rows, 0)
		}
	}
	if len(wanted) == 0 {
		return nil, unlisted, nil
	}
	entries, err := ver.allEntries(ctx, wanted)
	if err != nil {
		return nil, 0, err
	}
	b, err := ver.builder(ctx)
	if err != nil {
		return nil, 0, err
	}
	excluded := map[*partition]bool{}
	for i, m := range wanted {
		built, err := b.all(ctx, m, entries[i])
		for j := 0; j < len(built) && err == nil; j++ {
			out, judged := excluded[entries[i][j].partition]
			if !judged && len(hint.Filter) > 0 {
				out, err = ver.view.excludesPartition(hint, built[j].Partitions), pace.Check(ctx)
				excluded[entries[i][j].partition] = out
			}
			if out {
				unlisted++
			} else {
				files = append(files, built[j])
			}
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return files, unlisted, nil
}

func checkFormats(files []*source.DataFile) error {
	refuse := func(object source.Object, format, sort string) error {
		name := strings.ToUpper(format)
		if format == "avro" {
			name = "Avro"
		}
		return fmt.Errorf("its rows cannot be read, since it has %s %s files (such as %s) and Lakeglass reads only the Parquet ones of a table; "+
			"DESCRIBE and DESCRIBE HISTORY still work", name, sort, object.Name)
	}
	for _, file := range files {
		if file.Format != "parquet" {
			return refuse(file.Object, file.Format, "data")
		}
		for _, d := range deleteFiles(file) {
			if d.Format != "parquet" {
				return refuse(d.Object, d.Format, "delete")
			}
		}
	}
	return nil
}

func deleteFiles(file *source.DataFile) []*source.DeleteFile {
	if file.Deletes == nil {
		return nil
	}
	return file.Deletes.Files
}

// builder makes the data files of a version. One goroutine uses it.
type builder struct {
	*version
	indexKey indexKey
	index    *deleteIndex
	// partitioned has, for each partition, what its files have in common.
	partitioned map[*partition]*source.DataFile
}

// indexKey is the same for the versions that have the same deletes.
type indexKey struct {
	view    *view
	deletes string
}

func (ver *version) builder(ctx context.Context) (_ *builder, err error) {
	var deletes strings.Builder
	for _, m := range ver.deletes {
		deletes.WriteString(m.path + "\x00" + strconv.FormatBool(m.undone))
	}
	b := &builder{version: ver, indexKey: indexKey{ver.view, deletes.String()}, partitioned: map[*partition]*source.DataFile{}}
	b.index, err = cached(ver.cache, b.indexKey, func() (*deleteIndex, int64, error) {
		each, err := ver.allEntries(ctx, ver.deletes)
		if err != nil {
			return nil, 0, err
		}
		entries := slices.Concat(each...)
		index, err := ver.newDeleteIndex(ver.view, entries)
		return index, int64(deletes.Len() + 700*len(entries)), err
	})
	return b, err
}

func (b *builder) all(ctx context.Context, m *manifest, entries []*entry) ([]*source.DataFile, error) {
	type key struct {
		*deleteIndex
		manifestKey
	}
	return cached(b.cache, key{b.index, m.manifestKey}, func() ([]*source.DataFile, int64, error) { return b.build(ctx, entries) })
}

// build reserves as it goes, since every delete file may apply to every data file. The caller reserves for what it keeps.
func (b *builder) build(ctx context.Context, entries []*entry) (files []*source.DataFile, size int64, err error) {
	held := b.files.Budget().NewAccount()
	defer held.Close()
	files = make([]*source.DataFile, len(entries))
	for i := 0; i < len(files) && err == nil; i++ {
		if files[i], err = b.file(ctx, entries[i]); err == nil {
			size += sizeOf(files[i])
			err = listingWent(held.Hold(size))
		}
	}
	return files, size, err
}

// sizeOf is roughly what a file takes beyond its entry.
func sizeOf(file *source.DataFile) int64 {
	return int64(400 + 100*len(file.Partitions) + 16*len(deleteFiles(file)))
}

func (b *builder) file(ctx context.Context, e *entry) (_ *source.DataFile, err error) {
	if e.content != dataContent {
		return nil, fmt.Errorf("a manifest of data files is damaged: it lists the delete file %s", e.object.Name)
	}
	shared := b.partitioned[e.partition]
	if shared == nil {
		if shared, err = b.inPartition(e.partition); err != nil {
			return nil, fmt.Errorf("%s: %w", e.object.Name, err)
		}
		b.partitioned[e.partition] = shared
	}
	file := *shared
	file.Object, file.Format, file.Size, file.Rows, file.Mapping = e.object, e.format, e.size, e.rows, b.view.mapping
	file.Stats = &fileStats{b.view, e, &file}
	if e.firstRowID != unknown {
		file.Lineage = &source.Lineage{FirstRowID: e.firstRowID, Version: e.sequence}
	}
	if file.Deletes, err = b.index.of(e); err != nil {
		return nil, err
	}
	return &file, pace.Check(ctx)
}

func (b *builder) inPartition(p *partition) (*source.DataFile, error) {
	file := &source.DataFile{LooseSize: true}
	for _, field := range b.view.partitionFields(b.spec(p.spec)) {
		value, ok := vector.NullOf(field.result()), true
		if stored := p.values[field.at]; stored != nil {
			value, ok = decodeValue(field.result(), stored)
		}
		if !ok {
			return nil, fmt.Errorf("its partition value for %s is no %s", strings.Join(field.path, "."), field.result())
		}
		file.Partitions = append(file.Partitions, source.Partition{Column: field.path, Transform: field.transform, Value: value})
		if field.transform.Kind == transform.Identity && len(field.path) == 1 {
			file.Constants = append(file.Constants, source.Constant{Column: field.Name, Value: value})
		}
	}
	return file, nil
}
