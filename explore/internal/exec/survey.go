package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

const (
	mostSplitsInShare = 32
	// Small files can still hold many rows, and those are worth the workers.
	mostLocalRows = 1 << 22
	// Footers that the coordinator reads at once when its cache has lost them.
	parallelSurveys = 16
	// A table of at most this many files is checked for changes before each query.
	// In a larger one, a changed file is noticed when it is read.
	verifiedFiles = 8
)

// cutTable cuts a table into shares and drops the splits that metadata rules
// out. The cuts do not depend on the filter, so each query finds the same
// rows on the same worker.
func (r *relation) cutTable(ctx context.Context, snapshot *source.Snapshot) error {
	var total, bytes, largest int64
	for _, file := range snapshot.Files {
		total, bytes, largest = total+file.Rows, bytes+file.Size, max(largest, file.Size)
	}
	local := largest <= source.SmallFile && bytes <= r.node.sizes.LocalBytes && total <= mostLocalRows
	least := r.node.sizes.SplitRows
	splitRows := min(max(total/int64(2*r.node.workers)/least, 1), 8) * least

	var base, shareRows int64
	var current *share
	for _, file := range snapshot.Files {
		for chunk, rows := range file.ChunkRows {
			for start := int64(0); start < rows; start += splitRows {
				if current == nil || shareRows >= splitRows/4 || len(current.splits) == mostSplitsInShare {
					current, shareRows = &share{worker: 1 + len(r.shares)%r.node.workers, key: shareKey{file.Object.ID(), chunk, start}}, 0
					if local {
						current.worker = coordinator
					}
					r.shares = append(r.shares, current)
				}
				s := split{file: file, chunk: chunk, base: base, rows: source.RowRange{Start: start, End: min(start+splitRows, rows)}}
				s.always = r.node.env.Shortcuts && len(r.base.filter) == 0
				current.splits, shareRows = append(current.splits, s), shareRows+s.len()
			}
			base += rows
		}
	}
	if !r.node.env.Shortcuts {
		return nil
	}
	if err := r.verify(ctx, snapshot.Files); err != nil || len(r.base.filter) == 0 {
		return err
	}
	return r.prune(ctx)
}

func (r *relation) verify(ctx context.Context, files []*source.DataFile) error {
	if len(files) > verifiedFiles {
		return nil
	}
	r.meter.addBytes(int64(len(files)))
	return pace.Parallel(ctx, len(files), len(files), func(ctx context.Context, i int) error {
		return r.node.env.Verify(ctx, files[i])
	})
}

func (r *relation) prune(ctx context.Context) (err error) {
	r.shares, err = r.survey(ctx, func(int) surveyor {
		conditions := scan.NewConditions(r.base.filter...)
		return func(ctx context.Context, file *scan.File, s *split) (bool, error) {
			open, never, err := file.Residual(ctx, s.chunk, conditions)
			s.always = len(open) == 0
			return !never, err
		}
	})
	return err
}

// surveyor looks at a split's metadata and says whether a task still has to read it.
type surveyor func(ctx context.Context, file *scan.File, s *split) (keep bool, err error)

// survey returns the shares less the splits that need no task. Each share, by
// its index, gets a surveyor of its own, and several run at once.
func (r *relation) survey(ctx context.Context, begin func(share int) surveyor) ([]*share, error) {
	kept, pass := make([]*share, len(r.shares)), r.node.lastID.Add(1)
	err := pace.Parallel(ctx, len(r.shares), r.surveyors(), func(ctx context.Context, i int) (err error) {
		look, rest := begin(i), &share{worker: r.shares[i].worker, key: r.shares[i].key}
		kept[i] = rest
		for splits := r.shares[i].splits; len(splits) > 0 && err == nil; {
			data := splits[0].file
			var file *scan.File
			file, err = r.node.env.OpenFile(data, r.base.columns, pass)
			for ; len(splits) > 0 && splits[0].file == data && err == nil; splits = splits[1:] {
				s, keep := splits[0], false
				if keep, err = look(ctx, file, &s); keep {
					rest.splits = append(rest.splits, s)
				}
			}
			r.meter.addBytes(file.Close())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(kept, func(s *share) bool { return len(s.splits) == 0 }), nil
}

// surveyors is 1 for a single file, whose footer would otherwise be read by many at once.
func (r *relation) surveyors() int {
	if len(r.shares) > 0 {
		last := r.shares[len(r.shares)-1].splits
		if r.shares[0].splits[0].file != last[len(last)-1].file {
			return parallelSurveys
		}
	}
	return 1
}
