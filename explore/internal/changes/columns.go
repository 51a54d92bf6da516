package changes

import (
	"context"
	"errors"
	"maps"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// columnLists says which columns each update changed.
type columnLists struct {
	lists *vector.Vector
	codes []int32 // by pair
}

func (c *columnLists) size() int64 { return c.lists.Memory() + 4*int64(len(c.codes)) }

// compareImages reads both images of each pair, as many at a time as fit, and compares them column by column.
func (a *analysis) compareImages(ctx context.Context, pairs []pair) (*columnLists, error) {
	budget, width := a.selection.Memory.Budget(), len(a.log.Schema)
	account := budget.NewAccount()
	defer account.Close()
	atOnce := max(1, min(len(pairs), int(min(a.selection.Sizes().HeldChanges, budget.Limit()/8/int64(16*width+32)))))
	if err := account.Reserve(int64(atOnce*(16*width+32) + 4*len(pairs))); err != nil {
		return nil, tooMany(err)
	}
	changed := &columnLists{lists: vector.New(changedColumns.Type), codes: make([]int32, len(pairs))}
	before, differs, known := make([]vector.Digest, atOnce*width), make([]byte, width), map[string]int32{}
	for start := 0; start < len(pairs); start += atOnce {
		some := pairs[start:min(start+atOnce, len(pairs))]
		byAfter, err := orderByAfter(ctx, some)
		if err == nil {
			err = a.readImages(ctx, some, nil, func(i int, cells []vector.Digest) { copy(before[i*width:], cells) })
		}
		if err != nil {
			return nil, err
		}
		err = a.readImages(ctx, some, byAfter, func(i int, cells []vector.Digest) {
			index := int(byAfter[i])
			for column, cell := range cells {
				if differs[column] = 0; cell != before[index*width+column] {
					differs[column] = 1
				}
			}
			changed.codes[start+index] = changed.code(a.log.Schema, differs, known)
		})
		if err != nil {
			return nil, err
		}
	}
	return changed, nil
}

func (c *columnLists) code(schema []vector.Field, differs []byte, known map[string]int32) int32 {
	code, ok := known[string(differs)]
	if !ok {
		code = int32(c.lists.Len)
		known[string(differs)] = code
		for column, field := range schema {
			if differs[column] != 0 {
				c.lists.Children[0].AppendBytes([]byte(field.Name))
			}
		}
		c.lists.EndRow()
	}
	return code
}

// readImages hands visit the fingerprint of each cell of the images that imageFiles gives, by their place in that order.
func (a *analysis) readImages(ctx context.Context, pairs []pair, byAfter []int32, visit func(i int, cells []vector.Digest)) error {
	byPiece := a.imageFiles(pairs, byAfter, nil)
	var files []*source.DataFile
	for _, piece := range slices.Sorted(maps.Keys(byPiece)) {
		files = append(files, byPiece[piece]...)
	}
	r := a.reading(files)
	outputs := r.all()
	for i, column := range outputs {
		outputs[i] = expr.Fingerprint(seed, column)
	}
	cells, read := make([]vector.Digest, len(outputs)), 0
	err := a.selection.Run(ctx, r.query(nil, outputs...), func(batch *vector.Batch) error {
		for row := range batch.Len {
			for i, column := range batch.Columns {
				cells[i] = vector.Values[vector.Digest](column)[row]
			}
			visit(read+row, cells)
		}
		read += batch.Len
		return nil
	})
	if err == nil && read != len(pairs) {
		return errors.New("internal error: two passes over the changed rows disagree")
	}
	return err
}
