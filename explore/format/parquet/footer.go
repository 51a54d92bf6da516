package parquet

import (
	"context"
	"math"
	"unsafe"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// file keeps its footer as stored, and parses a column chunk's entry when it
// is asked about: a query touches few of a wide file's entries.
type file struct {
	footer []byte
	groups []rowGroup
	// entries holds the footer position of every column chunk's entry, group by group.
	entries []uint32
	root    *node
	leaves  []*leaf
	writer  string
	quirks  quirks
	memory  int64
}

type rowGroup struct {
	rows    int64
	columns int
}

// A parsed schema element costs about this much, with its node, leaf and field.
const elementCost = int64(unsafe.Sizeof(element{}) + unsafe.Sizeof(node{}) + unsafe.Sizeof(leaf{}) + 64)

// mostGroups bounds what the engine keeps for each row group, which takes only a few bytes of a footer.
const mostGroups = 1_000_000

var errFooter = damaged("its footer cannot be parsed")

// footerParser reads FileMetaData. Field numbers, here and elsewhere, are those of parquet.thrift.
type footerParser struct {
	thrift
	file       *file
	buffers    buffers
	elements   []element
	orders     []columnOrder
	geometries map[string]bool
	statedRows int64
	hasGroups  bool
}

func parseFooter(ctx context.Context, footer []byte, account *memory.Account) (*file, error) {
	f := &file{footer: footer}
	p := footerParser{thrift: thrift{data: footer}, file: f, buffers: buffers{account: account}}
	defer p.buffers.release()
	if err := p.parse(ctx); err != nil {
		return nil, err
	}
	if p.fault != noFault || len(p.elements) == 0 || !p.hasGroups {
		return nil, errFooter
	}
	paths := memory.Tally{Account: account}
	defer paths.Release()
	var err error
	if f.root, f.leaves, err = buildSchema(p.elements, p.geometries, &paths); err != nil {
		return nil, err
	}
	if len(p.orders) == len(f.leaves) {
		for i, l := range f.leaves {
			l.order = p.orders[i]
		}
	}
	f.memory = int64(len(footer)+4*cap(f.entries)+16*cap(f.groups)) + elementCost*int64(len(p.elements))
	return f, f.checkGroups(p.statedRows)
}

func (p *footerParser) parse(ctx context.Context) (err error) {
	for f := p.fields(); err == nil && f.next(); {
		switch f.id {
		case 2:
			err = p.schema(f.list(thriftStruct))
		case 3:
			p.statedRows = f.int()
		case 4:
			p.hasGroups = true
			n := f.list(thriftStruct)
			err = filelimit.CheckCount("it", int64(len(p.file.groups)+n), "row groups", mostGroups)
			for ; n > 0 && err == nil && p.fault == noFault; n-- {
				err = p.rowGroup(ctx)
			}
		case 5:
			for range f.list(thriftStruct) {
				p.keyValue()
			}
		case 6:
			p.file.writer = string(f.binary())
			p.file.quirks = quirksOf(p.file.writer)
		case 7:
			p.orders = make([]columnOrder, f.list(thriftStruct))
			for i := range p.orders {
				p.orders[i] = orderOf(p.fields().member())
			}
		case 8:
			if f.fields().member() != 0 && p.fault == noFault {
				err = errEncrypted
			}
		}
	}
	return err
}

func (p *footerParser) schema(n int) error {
	if n-1 > source.MaxColumns { // the first is the root
		return source.ErrTooManyColumns
	}
	if err := p.buffers.reserve(int64(n) * elementCost); err != nil {
		return err
	}
	p.elements = make([]element, n)
	for i := range p.elements {
		p.elements[i].parse(&p.thrift)
	}
	return nil
}

func (p *footerParser) rowGroup(ctx context.Context) error {
	group := rowGroup{rows: -1}
	for f := p.fields(); f.next(); {
		switch f.id {
		case 1:
			n := f.list(thriftStruct)
			if group.columns+n > source.MaxColumns {
				return source.ErrTooManyColumns
			}
			for ; n > 0 && p.fault == noFault; n-- {
				p.file.entries = append(p.file.entries, uint32(p.at))
				p.skipStruct(0)
				group.columns++
			}
		case 3:
			group.rows = f.int()
		}
	}
	p.file.groups = append(p.file.groups, group)
	if err := p.buffers.reserve(int64(16 + 4*group.columns)); err != nil {
		return err
	}
	return pace.Check(ctx)
}

func (p *footerParser) keyValue() {
	var key, value []byte
	for f := p.fields(); f.next(); {
		switch f.id {
		case 1:
			key = f.binary()
		case 2:
			value = f.binary()
		}
	}
	if string(key) == "geo" {
		p.geometries = wkbColumns(string(value))
	}
}

func (f *file) checkGroups(statedRows int64) error {
	var rows int64
	for i, group := range f.groups {
		if group.columns != len(f.leaves) {
			return damaged("row group %d has %d columns, but the schema has %d", i, group.columns, len(f.leaves))
		}
		if group.rows < 0 || group.rows > math.MaxInt64-rows {
			return damaged("row group %d has no valid row count", i)
		}
		rows += group.rows
	}
	if err := filelimit.CheckCount("it", rows, "rows", filelimit.Rows); err != nil {
		return err
	}
	if rows == statedRows || len(f.leaves) == 0 {
		return nil
	}
	// Some writers get the file's total wrong, so the first column decides.
	for i, group := range f.groups {
		values := f.chunk(i, f.leaves[0]).values
		if values < group.rows || values > group.rows && f.leaves[0].maxRep == 0 {
			return damaged("row group %d is said to have %d rows, but its first column has %d values", i, group.rows, values)
		}
	}
	return nil
}

func (f *file) Schema() []vector.Field { return f.root.typ.Fields }
func (f *file) Chunks() int            { return len(f.groups) }
func (f *file) Rows(group int) int64   { return f.groups[group].rows }
func (f *file) Memory() int64          { return f.memory }

func (f *file) DecodedSize(group int, path source.Path) int64 {
	// Capping what the footer states keeps sums of estimates from overflowing.
	bounded := func(n int64) int64 { return min(max(n, 0), 1<<40) }
	var size int64
	f.root.find(path).eachLeaf(func(l *leaf) {
		c := f.chunk(group, l)
		values, width := bounded(c.values), int64(l.typ.Storage().Width())
		switch {
		case l.maxRep == 0 && len(l.path) == len(path) && c.dictionaryOnly():
			size += 4*values + bounded(c.uncompressedSize)
		case width > 0:
			size += width * values
		default:
			size += 4*values + bounded(max(c.uncompressedSize, c.byteArraySize))
		}
		size += 4 * int64(l.maxRep) * bounded(c.rows)
	})
	return size
}
