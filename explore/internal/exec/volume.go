package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

const (
	// measuredFiles is how many footers stand for all of a table's.
	measuredFiles    = 64
	measuringAtATime = 8
)

// Volume is about how many stored bytes some columns of a scan have, in the files and row groups that its filter leaves. It reads no data.
func (n *Node) Volume(ctx context.Context, table *TableScan, filter []*expr.Expr, columns []scan.Column) (int64, error) {
	r := runner{n, newMeter(table)}.newRelation(nil)
	defer r.close()
	r.base = fragment{columns: table.Columns, filter: filter}
	if err := r.cutTable(ctx, table.Snapshot.Files); err != nil || len(columns) == 0 {
		return 0, err
	}
	shares, err := r.refine(ctx, r.shares, 0)
	if err != nil {
		return 0, err
	}
	var files []*source.DataFile
	chunks := map[*source.DataFile][]int{}
	for _, share := range shares {
		for _, s := range share.splits {
			known, seen := chunks[s.file]
			if !seen {
				files = append(files, s.file)
			}
			if s.chunk != scan.WholeFile && (known == nil || known[len(known)-1] != s.chunk) {
				known = append(known, s.chunk)
			}
			chunks[s.file] = known
		}
	}
	weight := func(files []*source.DataFile) (total float64) {
		for _, file := range files {
			size := float64(max(file.Size, 1))
			if kept := chunks[file]; kept != nil {
				size *= float64(len(kept)) / float64(max(len(file.ChunkRows), len(kept)))
			}
			total += size
		}
		return total
	}
	sample := slices.Clone(files[:min(len(files), measuredFiles)])
	for i := range sample {
		sample[i] = files[i*len(files)/len(sample)]
	}
	sizes := make([]int64, len(sample))
	err = pace.Parallel(ctx, len(sample), measuringAtATime, func(ctx context.Context, i int) error {
		file, err := n.env.OpenFile(sample[i], columns, 0)
		defer func() { file.Close() }() // there is a file even with an error
		if err == nil {
			sizes[i], err = file.StoredBytes(ctx, chunks[sample[i]])
		}
		return err
	})
	var measured int64
	for _, size := range sizes {
		measured += size
	}
	if len(sample) < len(files) {
		measured = int64(float64(measured) * weight(files) / weight(sample))
	}
	return measured, err
}
