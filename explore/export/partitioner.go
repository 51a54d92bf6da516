package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lakeglass/explore/internal/filewrite"
	"lakeglass/explore/internal/vector"
)

// A partitioner holds rows back, so that each partition gets few files however the rows are ordered.
// When it holds too many, the largest partitions are written; a few files stay open for more.
type partitioner struct {
	root, extension string
	format          filewrite.Format
	fields          []vector.Field
	// keys are the columns in the folders' names, and stored those in the files.
	keys, stored []int
	mostHeld     int64
	mostOpen     int

	partitions map[string]*partition
	held       int64
	// open has the partitions with an open file, the longest unused first.
	open []*partition
	made map[string]bool
}

type partition struct {
	path  string
	files int
	// picked are its rows in the batch at hand.
	picked []int32
	rows   *vector.Batch
	size   int64
	file   *os.File
	writer filewrite.Writer
}

func newPartitioner(root, extension string, format filewrite.Format, fields []vector.Field, keys []int) *partitioner {
	p := &partitioner{
		root: root, extension: extension, format: format, fields: fields, keys: keys, mostHeld: 256 << 20, mostOpen: 4,
		partitions: map[string]*partition{}, made: map[string]bool{".": true},
	}
	for i := range fields {
		if !slices.Contains(keys, i) {
			p.stored = append(p.stored, i)
		}
	}
	return p
}

func pick[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

func (p *partitioner) writeAll(ctx context.Context, rows vector.Rows) error {
	defer func() {
		for _, abandoned := range p.open {
			abandoned.file.Close()
		}
	}()
	if err := filewrite.Copy(ctx, p, rows); err != nil {
		return err
	}
	if len(p.partitions) == 0 {
		// With no folder to name them, an empty file has to state the keys too.
		return errors.Join(p.start(&partition{path: "."}, p.fields), p.Close())
	}
	// Open files first: each of the others would close one of them.
	for _, each := range slices.Concat(p.open, slices.Collect(maps.Values(p.partitions))) {
		if err := p.drain(ctx, each); err != nil {
			return err
		}
	}
	return p.Close()
}

func (p *partitioner) Write(ctx context.Context, batch *vector.Batch) (err error) {
	var touched []*partition
	var path []byte
	for row := range batch.Len {
		path = append(path[:0], '.')
		for _, key := range p.keys {
			if path, err = appendFolderName(append(path, filepath.Separator), p.fields[key].Name, batch.Columns[key], row); err != nil {
				return vector.ColumnError(p.fields[key].Name, err)
			}
		}
		found := p.partitions[string(path)]
		if found == nil {
			found = &partition{path: string(path)}
			p.partitions[found.path] = found
		}
		if found.picked = append(found.picked, int32(row)); len(found.picked) == 1 {
			touched = append(touched, found)
		}
	}
	stored := &vector.Batch{Len: batch.Len, Columns: pick(batch.Columns, p.stored)}
	for _, each := range touched {
		if each.rows == nil {
			each.rows = vector.NewBatch(stored.Types())
		}
		each.rows.AppendRows(stored, each.picked)
		size := each.rows.Memory()
		p.held += size - each.size
		if each.picked, each.size = nil, size; p.held > p.mostHeld {
			if err := p.drainLargest(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partitioner) drainLargest(ctx context.Context) error {
	for _, each := range slices.SortedFunc(maps.Values(p.partitions), func(a, b *partition) int {
		return cmp.Or(cmp.Compare(b.size, a.size), strings.Compare(a.path, b.path))
	}) {
		if err := p.drain(ctx, each); err != nil || p.held <= p.mostHeld/2 {
			return err
		}
	}
	return nil
}

func (p *partitioner) drain(ctx context.Context, each *partition) error {
	if each.rows == nil {
		return ctx.Err()
	}
	if at := slices.Index(p.open, each); at >= 0 {
		p.open = append(slices.Delete(p.open, at, at+1), each)
	} else if err := p.start(each, pick(p.fields, p.stored)); err != nil {
		return err
	}
	rows := each.rows
	p.held -= each.size
	each.rows, each.size = nil, 0
	return each.writer.Write(ctx, rows)
}

// start opens a partition's next file.
func (p *partitioner) start(each *partition, fields []vector.Field) (err error) {
	if len(p.open) == p.mostOpen {
		if err := p.closeOldest(); err != nil {
			return err
		}
	}
	if err := p.makeFolder(filepath.Clean(each.path)); err != nil {
		return err
	}
	if each.file, err = os.Create(filepath.Join(p.root, each.path, fmt.Sprintf("part-%05d%s", each.files, p.extension))); err != nil {
		return err
	}
	if each.writer, err = p.format.New(each.file, fields); err != nil {
		return errors.Join(err, each.file.Close())
	}
	each.files++
	p.open = append(p.open, each)
	return nil
}

// makeFolder notices a file system that takes two names for one, which would give some rows the wrong value.
func (p *partitioner) makeFolder(path string) error {
	if p.made[path] {
		return nil
	}
	if err := p.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	p.made[path] = true
	err := os.Mkdir(filepath.Join(p.root, path), 0o777)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("this file system cannot tell the partition %s from one that differs only in case or accents", path)
	}
	return err
}

func (p *partitioner) closeOldest() error {
	oldest := p.open[0]
	p.open = p.open[1:]
	err := cmp.Or(oldest.writer.Close(), oldest.file.Sync(), oldest.file.Close())
	oldest.writer, oldest.file = nil, nil
	return err
}

func (p *partitioner) Close() (err error) {
	for len(p.open) > 0 && err == nil {
		err = p.closeOldest()
	}
	return err
}
