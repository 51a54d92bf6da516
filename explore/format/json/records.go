package json

import (
	"cmp"
	"context"
	"slices"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/vector"
)

// records is a chunk on a tape. Each column lists the rows that have it, since a row may have few of many.
type records struct {
	*tape
	root  *column
	cells [][]cell
}

type cell struct{ row, token int32 }

func (d *dialect) Parse(ctx context.Context, text []byte, rows int, account *memory.Account) (textfile.Records, error) {
	r := &records{tape: newTape(text, true, account), root: new(resolver).resolve(d.root, "", true), cells: make([][]cell, len(d.root.members))}
	var buffer []byte
	row, cells := int32(0), 0
	add := func(first int) error {
		defer func() { row++ }()
		if !d.objects && len(r.cells) == 1 {
			r.cells[0] = append(r.cells[0], cell{row, int32(first)})
		}
		for key, place := first+1, -1; d.objects && key < r.after(first); key = r.after(key + 1) {
			if place = d.root.find(r.content(key, &buffer), place+1); place < 0 {
				return textfile.ErrChanged
			}
			known := r.cells[place]
			if last := len(known) - 1; last >= 0 && known[last].row == row {
				known = known[:last]
			}
			r.cells[place] = append(known, cell{row, int32(key + 1)})
			cells++
		}
		return nil
	}
	_, err := d.walk(ctx, r.tape, visitor{add, func(int, string) {}})
	if err == nil && int(row) != rows {
		err = textfile.ErrChanged
	}
	if err == nil {
		err = r.memory.Spend(16 * max(cells, rows))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *records) Read(ctx context.Context, into *vector.Vector, place int, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	b := builder{tape: r.tape, output: memory.Tally{Account: r.memory.Account}}
	defer b.output.Release()
	c, cells := r.root.parts[place], r.cells[place]
	at, _ := slices.BinarySearchFunc(cells, rows[0], func(c cell, row int32) int { return cmp.Compare(c.row, row) })
	for _, row := range rows {
		for at < len(cells) && cells[at].row < row {
			at++
		}
		value := absent
		if at < len(cells) && cells[at].row == row {
			value = int(cells[at].token)
		}
		if err := b.add(ctx, into, c, value); err != nil {
			return err
		}
	}
	return nil
}

// absent stands for the token of a key that an object lacks.
const absent = -1

// builder turns tokens into one vector.
type builder struct {
	*tape
	buffer []byte
	// members has the token of each member of each open struct.
	members []int
	// A short list of empty objects can stand for a vast number of NULLs, so these are reserved for.
	output memory.Tally
	values int
}

func (b *builder) spend(ctx context.Context, bytes int) error {
	if b.values++; b.values%(1<<14) == 0 {
		if err := pace.Check(ctx); err != nil {
			return err
		}
	}
	return b.output.Spend(bytes)
}

func (b *builder) add(ctx context.Context, into *vector.Vector, c *column, at int) error {
	if at == absent || b.tokens[at].kind == isNull {
		into.AppendNulls(1)
		return b.spend(ctx, c.nullSize)
	}
	switch k := b.tokens[at].kind; {
	case k&c.kinds == 0:
		return textfile.ErrChanged
	case c.Type.Kind == vector.Struct:
		return b.addStruct(ctx, into, c, at)
	case c.Type.Kind == vector.List:
		for item := at + 1; item < b.after(at); item = b.after(item) {
			if err := b.add(ctx, into.Children[0], c.parts[0], item); err != nil {
				return err
			}
		}
		into.EndRow()
	case k >= isArray:
		into.Data = b.appendJSON(into.Data, at, &b.buffer)
		into.EndRow()
	case k == isNumber && c.Type.Kind != vector.String:
		if !c.Append(into, b.number(at)) {
			return textfile.ErrChanged
		}
	case !c.Append(into, b.content(at, &b.buffer)):
		return textfile.ErrChanged
	}
	return b.spend(ctx, c.nullSize)
}

func (b *builder) addStruct(ctx context.Context, into *vector.Vector, c *column, at int) error {
	base := len(b.members)
	for range c.parts {
		b.members = append(b.members, absent)
	}
	for key, place := at+1, -1; key < b.after(at); key = b.after(key + 1) {
		if place = c.find(b.content(key, &b.buffer), place+1); place < 0 {
			return textfile.ErrChanged
		}
		b.members[base+place] = key + 1
	}
	for i, part := range c.parts {
		if err := b.add(ctx, into.Children[i], part, b.members[base+i]); err != nil {
			return err
		}
	}
	b.members = b.members[:base]
	into.EndRow()
	return nil
}
