package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
)

// A batch ends at so many rows, or sooner at so many bytes, since a dictionary lets every row repeat a long string.
const checkpointBatch, batchBytes = 4096, 4 << 20

// readCheckpoint hands over a checkpoint's actions in batches, those of its sidecars last.
func (l *log) readCheckpoint(ctx context.Context, c checkpoint, use func(*actions) error) error {
	var sidecars []string
	collect := func(a *actions) error {
		if sidecars = append(sidecars, a.sidecars...); len(sidecars) > mostSidecars {
			return fmt.Errorf("it has %w", source.TooMany("sidecars", mostSidecars))
		}
		return use(a)
	}
	for _, name := range c.names {
		var err error
		if strings.HasSuffix(name, ".parquet") {
			err = l.readParquet(ctx, name, collect)
		} else if a, jsonErr := l.readJSON(ctx, name); jsonErr != nil {
			err = jsonErr
		} else if err = collect(a); err != nil {
			err = fmt.Errorf("%s: %w", l.object(name).Name, err)
		}
		if err != nil {
			return err
		}
	}
	// A sidecar must be in this folder, so its name finds it in a copied table too.
	for _, sidecar := range sidecars {
		if err := l.readParquet(ctx, "_sidecars/"+path.Base(sidecar), use); err != nil {
			return err
		}
	}
	return nil
}

// The members of add that a checkpoint is read for. Its removes only serve VACUUM.
const (
	addPath = iota
	addPartitions
	addSize
	addStats
	addStatsParsed
	addDeletes
	addBaseRowID
	addRowVersion
)

var (
	actionNames = []string{"add", "remove", "metaData", "protocol", "txn", "domainMetadata", "sidecar", "checkpointMetadata"}
	addMembers  = []string{"path", "partitionValues", "size", "stats", "stats_parsed", "deletionVector", "baseRowId", "defaultRowCommitVersion"}
	// rareActions names each with a member that it always has, whose statistics may show that there is none.
	rareActions = []source.Path{{"metaData", "schemaString"}, {"protocol", "minReaderVersion"}, {"domainMetadata", "domain"}, {"sidecar", "path"}}
)

func (l *log) readParquet(ctx context.Context, name string, use func(*actions) error) error {
	return l.files.Columns(ctx, l.object(name), "parquet", func(f source.File, r *source.Reader) (err error) {
		r.ReadAhead = 1 << 20
		if !slices.ContainsFunc(f.Schema(), func(field vector.Field) bool { return slices.Contains(actionNames, field.Name) }) {
			return errors.New("it has none of a checkpoint's columns")
		}
		if _, rows := source.CountRows(f); rows > mostCheckpointRows || rows < 0 {
			return fmt.Errorf("it has %w", source.TooMany("rows", mostCheckpointRows))
		}
		for chunk := 0; chunk < f.Chunks() && err == nil; chunk++ {
			group := rowGroup{f, r, chunk}
			if err = group.readRare(ctx, use); err == nil {
				err = group.readAdds(ctx, use)
			}
		}
		return err
	})
}

type rowGroup struct {
	file   source.File
	reader *source.Reader
	chunk  int
}

func (g rowGroup) has(path source.Path) bool {
	fields := g.file.Schema()
	for _, name := range path {
		at := vector.FieldIndex(fields, name)
		if at < 0 {
			return false
		}
		fields = fields[at].Type.Fields
	}
	return true
}

func (g rowGroup) allNull(path source.Path) bool {
	return !g.has(path) || g.file.Stats(g.chunk, path).Nulls == g.file.Rows(g.chunk)
}

// adds counts those of the whole file, as far as its statistics tell.
func (g rowGroup) adds() int {
	var count int64
	for chunk := range g.file.Chunks() {
		if nulls := g.file.Stats(chunk, source.Path{"add", "path"}).Nulls; nulls != unknown {
			count += g.file.Rows(chunk) - nulls
		}
	}
	return int(min(max(count, 0), g.reader.Size/8)) // a damaged footer may claim any number
}

// scan hands over batches of columns. One that the file lacks is nil.
func (g rowGroup) scan(ctx context.Context, paths []source.Path, use func(columns []*vector.Vector) error) (err error) {
	rows := g.file.Rows(g.chunk)
	decoders, columns := make([]source.Decoder, len(paths)), make([]*vector.Vector, len(paths))
	for i, path := range paths {
		if g.has(path) {
			if decoders[i], err = g.file.Decoder(ctx, g.reader, g.chunk, path, []source.RowRange{{End: rows}}); err != nil {
				return err
			}
			defer decoders[i].Close()
		}
	}
	for start := int64(0); start < rows && err == nil; start += checkpointBatch {
		for i, decoder := range decoders {
			if decoder != nil && err == nil {
				columns[i], err = decoder.Read(ctx, source.RowRange{Start: start, End: min(start+checkpointBatch, rows)}, nil)
			}
		}
		if err == nil {
			err = use(columns)
		}
		if err == nil {
			err = pace.Check(ctx)
		}
	}
	return err
}

// readRare spells the few actions that are not files as JSON, so that one parser serves.
func (g rowGroup) readRare(ctx context.Context, use func(*actions) error) error {
	for _, path := range rareActions {
		if g.allNull(path) {
			continue
		}
		err := g.scan(ctx, []source.Path{path[:1]}, func(columns []*vector.Vector) error {
			cells := &cells{columns: columns}
			for ; cells.row < columns[0].Len && cells.err == nil; cells.row++ {
				if !cells.isNull(0) {
					a, s := &actions{}, newScanner(cells.json(0))
					if a.parse(path[0], s); s.err != nil {
						return fmt.Errorf("its %s action: %w", path[0], s.err)
					}
					cells.fail(use(a))
				}
			}
			return cells.err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (g rowGroup) readAdds(ctx context.Context, use func(*actions) error) error {
	paths := make([]source.Path, len(addMembers))
	for i, name := range addMembers {
		paths[i] = source.Path{"add", name}
	}
	if g.allNull(paths[addPath]) {
		return nil
	}
	cells, expected := &cells{}, 0
	if g.chunk == 0 {
		expected = g.adds()
	}
	return g.scan(ctx, paths, func(columns []*vector.Vector) error {
		a := &actions{files: make([]*file, 0, columns[addPath].Len), expected: expected}
		var size int64
		for cells.columns, cells.row = columns, 0; cells.row < columns[addPath].Len && cells.err == nil; cells.row++ {
			if cells.isNull(addPath) {
				continue
			}
			f := cells.add()
			if a.files, size = append(a.files, f), size+f.memory(); size > batchBytes && cells.err == nil {
				cells.fail(cmp.Or(use(a), pace.Check(ctx)))
				a, size = &actions{}, 0
			}
		}
		if cells.err != nil {
			return cells.err
		}
		return use(a)
	})
}

// cells reads one row of a batch, and keeps the first error.
type cells struct {
	columns []*vector.Vector
	row     int
	scratch []byte
	files   slab[file]
	// Each column has its own arena, so that dropping the statistics frees them.
	arenas [addRowVersion + 1]arena
	err    error
}

func (c *cells) add() *file {
	f := c.files.next()
	*f = blankFile
	f.path, f.stats = decodePath(c.string(addPath)), c.string(addStats)
	f.size, f.baseRowID, f.rowVersion = c.integer(addSize), c.integer(addBaseRowID), c.integer(addRowVersion)
	f.partitions = c.json(addPartitions)
	if f.stats == "" {
		f.stats = c.json(addStatsParsed)
	}
	if !c.isNull(addDeletes) {
		s := newScanner(c.json(addDeletes))
		f.deletes = parseDeletionVector(s)
		c.fail(s.err)
	}
	c.fail(f.finish())
	return f
}

func (c *cells) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cells) isNull(column int) bool {
	return c.columns[column] == nil || c.columns[column].IsNull(c.row)
}

func (c *cells) string(column int) string {
	if c.isNull(column) {
		return ""
	}
	v, row := c.columns[column].Locate(c.row)
	if v.Type.Storage() != vector.Bytes {
		c.fail(fmt.Errorf("add.%s is %s, not a string", addMembers[column], v.Type))
		return ""
	}
	return c.arenas[column].string(v.Bytes(row))
}

func (c *cells) integer(column int) int64 {
	if c.isNull(column) {
		return unknown
	}
	if t := c.columns[column].Type; !t.IsInteger() {
		c.fail(fmt.Errorf("add.%s is %s, not an integer", addMembers[column], t))
	}
	return c.columns[column].Get(c.row).Int
}

// json is empty for NULL and for an empty map.
func (c *cells) json(column int) string {
	if c.isNull(column) {
		return ""
	}
	var err error
	c.scratch, err = text.AppendJSON(c.scratch[:0], c.columns[column], c.row)
	if c.fail(err); string(c.scratch) == "{}" {
		return ""
	}
	return c.arenas[column].string(c.scratch)
}
