package scan

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// keySeed keeps any file from being built to collide. No answer depends on it.
var keySeed = rand.Int64()

// heldKeyBytes is what a fingerprint takes in a map that has just grown.
const heldKeyBytes = 48

// keyName tells a key from any that is found or typed otherwise, as under another version's schema.
func (f *File) keyName(key []source.KeyColumn) string {
	var name []byte
	for _, column := range key {
		name = fmt.Appendf(name, "%q %s", column.Path, column.Type)
		for path, mapping := column.Path, f.data.Mapping; mapping != nil && len(path) > 0; path = path[1:] {
			field := mappedField(path[0], mapping.Columns)
			if field == nil {
				break
			}
			name, mapping = fmt.Appendf(name, " %d %q", field.ID, field.Aliases), &source.Mapping{Columns: field.Members}
		}
	}
	return string(name)
}

// addEqualRows adds the rows that have a key which one of the delete files has.
// It reads the key's columns once for each lot of keys that fits in memory.
func (f *File) addEqualRows(ctx context.Context, rows *roaring64.Bitmap, files []*source.DeleteFile) error {
	held, most := f.env.Budget.NewAccount(), int(f.env.Budget.Limit()/16/heldKeyBytes)
	defer held.Close()
	for len(files) > 0 {
		key, deleted := files[0].Key, map[vector.Digest]struct{}{}
		flush := func() error {
			err := f.addRowsIn(ctx, rows, key, deleted)
			clear(deleted)
			return err
		}
		var others []*source.DeleteFile
		for _, file := range files {
			if !slices.EqualFunc(file.Key, key, func(a, b source.KeyColumn) bool { return slices.Equal(a.Path, b.Path) }) {
				others = append(others, file)
				continue
			}
			err := f.deletedKeys(ctx, file, func(keys []vector.Digest) error {
				if err := held.Hold(int64(len(deleted)+len(keys)) * heldKeyBytes); err != nil {
					return inFile(file.Object, err)
				}
				for _, digest := range keys {
					deleted[digest] = struct{}{}
				}
				if len(deleted) >= most {
					return flush()
				}
				return pace.Check(ctx)
			})
			if err != nil {
				return err
			}
		}
		if err := flush(); err != nil {
			return err
		}
		files = others
	}
	return nil
}

func (f *File) addRowsIn(ctx context.Context, rows *roaring64.Bitmap, key []source.KeyColumn, deleted map[vector.Digest]struct{}) error {
	if len(deleted) == 0 {
		return nil
	}
	whole := *f.data
	whole.Only, whole.Deletes = nil, nil
	return f.readKeys(ctx, &whole, key, func(first int64, keys []vector.Digest) error {
		for row, digest := range keys {
			if _, found := deleted[digest]; found {
				rows.Add(uint64(first) + uint64(row))
			}
		}
		return nil
	})
}

// deletedKeys hands visit the fingerprints of a delete file's keys. Those of a small file are cached, since it may apply to many.
func (f *File) deletedKeys(ctx context.Context, file *source.DeleteFile, visit func([]vector.Digest) error) error {
	const mostCached = 8 * BlockRows
	key := f.reader.Key("keys\x00"+f.keyName(file.Key), 0, 0)
	key.File = file.Object.ID()
	if cached, ok := f.reader.Cache.Get(key).([]vector.Digest); ok {
		return visit(cached)
	}
	data := f.storedRows(file, f.data.Mapping)
	if err := f.checkKey(ctx, data, file.Key); err != nil {
		return err
	}
	var all []vector.Digest
	err := f.readKeys(ctx, data, file.Key, func(_ int64, keys []vector.Digest) error {
		if len(all) <= mostCached {
			all = append(all, keys...)
		}
		return visit(keys)
	})
	if err == nil && len(all) <= mostCached {
		f.reader.Cache.Put(key, all, 16*int64(cap(all)))
	}
	return err
}

// checkKey fails if a delete file lacks a column of its key, which would otherwise delete the rows where that is NULL.
func (f *File) checkKey(ctx context.Context, data *source.DataFile, key []source.KeyColumn) error {
	file, err := f.env.OpenFile(data, keyColumns(key), f.pass)
	defer func() { f.selectionTraffic.Add(file.Close()) }()
	for i := 0; i < len(key) && err == nil; i++ {
		var b *binding
		if b, err = file.bind(ctx, i); err == nil && len(b.path) != len(key[i].Path) {
			err = file.fail(fmt.Errorf("damaged: this delete file lacks its key's column %q", strings.Join(key[i].Path, ".")))
		}
	}
	return err
}

func keyColumns(key []source.KeyColumn) []Column {
	columns := make([]Column, len(key))
	for i, column := range key {
		columns[i] = Column{Path: column.Path, Type: column.Type}
	}
	return columns
}

func (f *File) readKeys(ctx context.Context, data *source.DataFile, key []source.KeyColumn, visit func(first int64, keys []vector.Digest) error) error {
	values := make([]*expr.Expr, len(key))
	for i, column := range key {
		values[i] = expr.Column(i, "", column.Type)
	}
	program := expr.Compile(expr.Fingerprint(keySeed, values...))
	var flat vector.Vector
	return f.readAll(ctx, data, keyColumns(key), func(first int64, batch *vector.Batch) error {
		results, err := program.Eval(batch)
		if err != nil {
			return err
		}
		return visit(first, vector.Values[vector.Digest](results[0].Flatten(&flat)))
	})
}
