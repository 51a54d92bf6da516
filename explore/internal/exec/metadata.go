package exec

import (
	"context"
	"errors"
	"slices"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// ErrNeedsData is what an aggregate gives under WithMetadataOnly, in place of a scan.
var ErrNeedsData = errors.New("footers and logs do not state this")

type metadataOnlyKey struct{}

// WithMetadataOnly forbids the aggregates that run under the context to scan their input.
func WithMetadataOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, metadataOnlyKey{}, true)
}

// gatherer takes in the states of some groups, and whether their task has used the exchange.
type gatherer func(ctx context.Context, states *vector.Batch, exchanged bool) error

// answerFromMetadata aggregates the splits whose log, footers and partition
// values say enough, hands their states to gather, and returns the rest.
func (f flow) answerFromMetadata(ctx context.Context, a *Aggregate, gather gatherer) ([]*share, error) {
	r := f.relation
	_, isTable := a.Input.Source.(*TableScan)
	if !isTable || !r.node.env.Shortcuts || len(a.Sets) > 1 || slices.ContainsFunc(a.Calls, needsData) {
		return r.shares, nil
	}
	rest, err := r.answerSplits(ctx, r.shares, a, gather)
	if err != nil {
		return nil, err
	}
	// Footers are exact where a log is not, as for strings and timestamps.
	refined, err := r.refine(ctx, rest, 0)
	if err != nil || slices.Equal(refined, rest) {
		return rest, err
	}
	return r.answerSplits(ctx, refined, a, gather)
}

func (r *relation) answerSplits(ctx context.Context, shares []*share, a *Aggregate, gather gatherer) ([]*share, error) {
	keyColumns := expr.Columns(a.Sets[0]...)
	states := make([][][]vector.Scalar, len(shares))
	rest, err := r.survey(ctx, shares, func(share int) surveyor {
		keys := expr.Compile(a.Sets[0]...)
		return func(ctx context.Context, file *scan.File, s *split) (bool, error) {
			if !s.counted() {
				return true, nil
			}
			row, err := stateOf(ctx, file, *s, keyColumns, keys, a.Calls)
			if row == nil || err != nil {
				return true, err
			}
			states[share] = append(states[share], row)
			return false, nil
		}
	})
	for rows := range slices.Chunk(slices.Concat(states...), scan.BlockRows) {
		if err != nil {
			break
		}
		batch := vector.NewBatch(a.Types())
		for _, row := range rows {
			for i, value := range row {
				batch.Columns[i].Append(value)
			}
		}
		batch.Len = len(rows)
		err = gather(ctx, batch, false)
	}
	return rest, err
}

// stateOf returns a split's keys and aggregates, or nil if they take a scan.
// The state of a COUNT, MIN or MAX is its result.
func stateOf(ctx context.Context, file *scan.File, s split, keyColumns []int, keys *expr.Program, calls []Call) ([]vector.Scalar, error) {
	constants, err := file.Constants(ctx, s.chunk, keyColumns)
	if constants == nil || err != nil {
		return nil, err
	}
	values, err := keys.Eval(constants)
	if err != nil {
		return nil, err
	}
	row := make([]vector.Scalar, 0, len(values)+len(calls))
	for _, value := range values {
		row = append(row, value.Get(0).Clone())
	}
	var stats expr.Stats
	for i, call := range calls {
		switch {
		case call.Arg == nil:
			stats = expr.Stats{Rows: s.live}
		case call.Arg.Op == expr.OpLiteral:
			stats = expr.ConstantStats(call.Arg.Value, s.live)
		case i == 0 || calls[i-1].Arg == nil || !expr.Equal(call.Arg, calls[i-1].Arg): // a MIN and its MAX share them
			if stats, err = file.Stats(ctx, s.chunk, call.Arg.Column); err != nil {
				return nil, err
			}
		}
		value, known := answer(call, stats, s)
		if !known {
			return nil, nil
		}
		row = append(row, value)
	}
	return row, nil
}

func answer(call Call, stats expr.Stats, s split) (vector.Scalar, bool) {
	noNaNs := !call.Type().IsFloat() || stats.NaNs == 0
	switch {
	case call.Function == Count && stats.Nulls == 0:
		return vector.Int64Of(s.live), true
	case call.Function == Count && s.rows.Start > 0:
		// Statistics are of the whole chunk, so its first split stands for all of them.
		return vector.Int64Of(0), stats.Nulls != expr.Unknown
	case call.Function == Count:
		return vector.Int64Of(stats.Rows - stats.Nulls), stats.Nulls != expr.Unknown
	case stats.Nulls == stats.Rows:
		return vector.NullOf(call.Type()), true
	case call.Function == Min:
		// NaN is the largest number, so it cannot hide a smaller one.
		return stats.Min, stats.HasBounds && stats.MinExact
	}
	return stats.Max, stats.HasBounds && stats.MaxExact && noNaNs
}
