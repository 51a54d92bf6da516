package exec

import (
	"context"
	"slices"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
)

// parallelSurveys is how many footers the coordinator reads at once when its cache has lost them.
const parallelSurveys = 16

func (r *relation) prune(ctx context.Context, shares []*share) ([]*share, error) {
	if !r.node.env.Shortcuts || len(r.base.filter) == 0 {
		return shares, nil
	}
	return r.survey(ctx, shares, func(int) surveyor {
		conditions := scan.NewConditions(r.base.filter...)
		return func(ctx context.Context, file *scan.File, s *split) (bool, error) {
			open, never, err := file.Residual(ctx, s.chunk, conditions)
			s.always = len(open) == 0
			return !never, err
		}
	})
}

// surveyor looks at a split's metadata and says whether a task still has to read it.
type surveyor func(ctx context.Context, file *scan.File, s *split) (keep bool, err error)

// survey returns the shares less the splits that need no task. Each share, by
// its index, gets a surveyor of its own, and several run at once.
func (r *relation) survey(ctx context.Context, shares []*share, begin func(share int) surveyor) ([]*share, error) {
	kept, pass := make([]*share, len(shares)), r.node.lastID.Add(1)
	// A run of shares keeps its file open from one to the next.
	run := 1
	if ofOneFile(shares) {
		run = len(shares)
	}
	err := pace.Parallel(ctx, len(shares)/run, parallelSurveys, func(ctx context.Context, first int) (err error) {
		var data *source.DataFile
		var file *scan.File
		closeFile := func() {
			if file != nil {
				r.meter.addBytes(file.Close())
			}
		}
		defer closeFile()
		for i := first; i < first+run && err == nil; i++ {
			look, rest := begin(i), &share{worker: shares[i].worker, key: shares[i].key}
			kept[i], err = rest, pace.Check(ctx)
			for _, s := range shares[i].splits {
				if s.file != data && err == nil {
					closeFile()
					file, err = r.node.env.OpenFile(s.file, r.base.columns, pass)
					data, file.Footprint = s.file, &r.meter.footprint
				}
				if s.chunk != scan.WholeFile && err == nil {
					_, err = file.ChunkRows(ctx)
				}
				if err != nil {
					return err
				}
				var keep bool
				if keep, err = look(ctx, file, &s); keep {
					rest.splits = append(rest.splits, s)
				}
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(kept, func(s *share) bool { return len(s.splits) == 0 }), nil
}

// ofOneFile reports whether there are shares, and all are parts of one file, whose footer should not be read by many at once.
func ofOneFile(shares []*share) bool {
	if len(shares) == 0 {
		return false
	}
	last := shares[len(shares)-1].splits
	return shares[0].splits[0].file == last[len(last)-1].file
}
