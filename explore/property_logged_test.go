package explore_test

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/table/folder"
)

// asLogged shows a folder as a log would: without footers, with some rows deleted, and with some counts unstated.
type asLogged struct {
	source.TableKind
	deleted []bool // by the row's place in the folder
}

func newAsLogged(d dice, rows int) (kind asLogged, liveIDs []string) {
	kind = asLogged{folder.New().(source.TableKind), make([]bool, rows)}
	for row := 0; row < rows; {
		rarity := anyOf(d, 1, 2, 50, 1<<30, 1<<30)
		for end := min(rows, row+anyOf(d, 10, 300, rows/2)); row < end; row++ {
			if kind.deleted[row] = d.oneIn(rarity) && row%(rows/2) < rows/3; !kind.deleted[row] {
				liveIDs = append(liveIDs, strconv.Itoa(row))
			}
		}
	}
	return kind, liveIDs
}

type loggedTable struct {
	source.Table
	snapshot *source.Snapshot
}

func (t loggedTable) Snapshot(context.Context) (*source.Snapshot, error) { return t.snapshot, nil }

func (k asLogged) Open(ctx context.Context, listing source.Listing, opener source.FileOpener) (source.Table, error) {
	table, err := k.TableKind.Open(ctx, listing, opener)
	if err != nil {
		return nil, err
	}
	described, err := table.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, deleted := &source.Snapshot{Schema: described.Schema}, k.deleted
	d := dice{rand.New(rand.NewPCG(uint64(len(deleted)), 0))}
	for _, original := range described.Files {
		file, rows := *original, roaring64.New()
		for row, gone := range deleted[:file.Rows] {
			if gone {
				rows.AddInt(row)
			}
		}
		if deleted = deleted[file.Rows:]; !rows.IsEmpty() {
			file.Deletes = scan.NewRowSet(rows)
		}
		file.ChunkRows, file.Rows, file.Size = nil, anyOf(d, file.Rows, file.Rows, source.Unknown), anyOf(d, file.Size, file.Size, source.Unknown)
		snapshot.Files = append(snapshot.Files, &file)
	}
	return loggedTable{table, snapshot}, nil
}
