package exec

import (
	"slices"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

// framesAtOnce is how many frames are the groups of one accumulator.
const framesAtOnce = 1024

// frameAggregate computes an aggregate for each of some frames.
type frameAggregate struct {
	*analysis
	call   Call
	values *vector.Vector // nil for COUNT(*)
	frames []extent
	// results has a row for each frame so far.
	results *vector.Vector
	// states holds the results and the accumulators in use.
	states *memory.Account

	ids, rows []int32
	taken     vector.Vector
}

func (a *analysis) aggregateFrames() (*vector.Vector, error) {
	frames, frameOf, err := a.frames()
	if err != nil {
		return nil, err
	}
	f := &frameAggregate{analysis: a, call: a.aggregate(), frames: frames, results: vector.New(a.Type()), states: a.account.Budget().NewAccount()}
	defer f.states.Close()
	if err := f.prepareValues(); err != nil {
		return nil, err
	}
	covered := 0
	for _, frame := range frames {
		covered += frame.size()
	}
	overlap := covered > a.window.rows
	_, reverses := newAccumulator(f.call).(reversible)
	switch function := f.call.Function; {
	case function == Min || function == Max || function == Pick:
		return f.choose(frameOf)
	case function == BitAnd || function == BitOr || function == BitXor:
		var words []word
		words, err = f.fold(func(row int32) word { return wordAt(f.values, int(row)) }, function.combine)
		f.results = wordVector(a.Type(), words)
	case overlap && reverses:
		err = f.slide()
	case overlap && (function == Percentile || function == PercentileDisc) && hasDigit(f.values.Type):
		err = f.slidePercentiles()
	default:
		err = f.recompute()
	}
	if err != nil {
		return nil, err
	}
	return a.gather(f.results, frameOf, nil)
}

// prepareValues gives the rows the window's order, if the aggregate asks for one.
func (f *frameAggregate) prepareValues() error {
	if f.call.Arg != nil {
		f.values = f.args[0]
	}
	if !f.call.Ordinal {
		return nil
	}
	if err := f.working.Reserve(8 * int64(f.window.rows)); err != nil {
		return err
	}
	ordinals := make([]int64, f.window.rows)
	for row := range ordinals {
		ordinals[row] = int64(row)
	}
	numbered := *f.values
	numbered.Children = slices.Clone(numbered.Children)
	numbered.Children[len(numbered.Children)-2] = viewOf(vector.Of(vector.Int64), ordinals)
	f.values = &numbered
	return nil
}

// choose is for the aggregates whose result is one row's value.
func (f *frameAggregate) choose(frameOf []int32) (*vector.Vector, error) {
	values, results := f.values, f.values
	compare := func(a, b int32) int { return vector.CompareRows(values, int(a), values, int(b)) }
	if f.call.Function == Pick {
		order := f.call.ordering()
		compare, results = func(a, b int32) int { return order.compareStructs(values, a, values, b) }, valueOf(values)
	} else if f.call.measuresIntervals() {
		var err error
		if compare, err = f.call.intervalOrder(values); err != nil {
			return nil, err
		}
	}
	sign := 1
	if f.call.Function == Max {
		sign = -1
	}
	best, err := f.fold(func(row int32) word { return word{int64(row), values.Valid.Has(int(row))} }, func(a, b word) word {
		if !a.known || b.known && sign*compare(int32(b.value), int32(a.value)) < 0 {
			return b
		}
		return a
	})
	if err != nil {
		return nil, err
	}
	for row, frame := range frameOf {
		if frameOf[row] = noRow; best[frame].known {
			frameOf[row] = int32(best[frame].value)
		}
	}
	return f.gather(results, frameOf, nil)
}

// fold joins the rows of each frame, looking at each row twice at most. A frame is a
// suffix of an earlier one, whose suffixes were all joined then, and the rows since.
func (f *frameAggregate) fold(leaf func(row int32) word, join func(a, b word) word) ([]word, error) {
	if err := f.working.Reserve(16 * int64(f.window.rows+2*len(f.frames))); err != nil {
		return nil, err
	}
	results, suffixes := make([]word, len(f.frames)), make([]word, f.window.rows+1)
	var middle, end int32
	var since word
	for i, frame := range f.frames {
		if frame.start >= middle {
			middle, end, since = frame.end, frame.end, word{}
			for row := middle - 1; row >= frame.start; row-- {
				if err := f.pace(int(row)); err != nil {
					return nil, err
				}
				suffixes[row] = join(leaf(row), suffixes[row+1])
			}
		}
		for ; end < frame.end; end++ {
			if err := f.pace(int(end)); err != nil {
				return nil, err
			}
			since = join(since, leaf(end))
		}
		if err := f.pace(i); err != nil {
			return nil, err
		}
		results[i] = join(suffixes[frame.start], since)
	}
	return results, nil
}

// slide gives each frame the rows that enter it less those that leave, and then sums those differences.
func (f *frameAggregate) slide() error {
	var last extent
	var carried []*vector.Vector
	for frames := range slices.Chunk(f.frames, framesAtOnce) {
		sums := f.start(len(frames)).(reversible)
		// moved lists the rows that one end of each frame has passed.
		moved := func(end func(extent) int32) func(int) extent {
			return func(i int) extent {
				if i == 0 {
					return extent{end(last), end(frames[0])}
				}
				return extent{end(frames[i-1]), end(frames[i])}
			}
		}
		if err := f.feed(sums, len(frames), moved(func(e extent) int32 { return e.start })); err != nil {
			return err
		}
		sums.negate()
		if err := f.feed(sums, len(frames), moved(func(e extent) int32 { return e.end })); err != nil {
			return err
		}
		if carried != nil {
			sums.merge(oneGroup[:1], carried)
		}
		sums.cumulate()
		last, carried = frames[len(frames)-1], sums.states()
		for i, state := range carried {
			carried[i] = state.Take(new(vector.Vector), []int32{int32(len(frames) - 1)})
		}
		if err := f.finish(sums); err != nil {
			return err
		}
	}
	return nil
}

// recompute aggregates each frame afresh, except that a long one goes on from the one before if they start together.
func (f *frameAggregate) recompute() error {
	const long = 256
	var running accumulator
	var seen extent
	for frames := f.frames; len(frames) > 0; {
		if frames[0].size() < long {
			n := 1
			for n < min(len(frames), framesAtOnce) && frames[n].size() < long {
				n++
			}
			short := f.start(n)
			if err := f.feed(short, n, func(i int) extent { return frames[i] }); err != nil {
				return err
			}
			if err := f.finish(short); err != nil {
				return err
			}
			frames = frames[n:]
			continue
		}
		frame := frames[0]
		if frames = frames[1:]; running == nil {
			running, seen = f.start(1), extent{frame.start, frame.start}
		}
		goesOn := len(frames) > 0 && frames[0].start == frame.start
		if err := f.feed(running, 1, func(int) extent { return extent{seen.end, frame.end} }); err != nil {
			return err
		}
		done := running
		if seen = frame; goesOn {
			done = f.start(1)
			done.merge(oneGroup[:1], running.states())
		} else {
			running = nil
		}
		if err := f.finish(done); err != nil {
			return err
		}
	}
	return nil
}

func (f *frameAggregate) start(groups int) accumulator {
	a := newAccumulator(f.call)
	a.grow(groups)
	return a
}

// feed adds some rows to each group of an accumulator.
func (f *frameAggregate) feed(to accumulator, groups int, rowsOf func(group int) extent) error {
	flush := func() error {
		var values *vector.Vector
		if f.call.Function != Count {
			values = f.values.Take(&f.taken, f.rows)
		}
		to.add(&groupedRows{ids: f.ids, groups: groups}, values)
		f.ids, f.rows = f.ids[:0], f.rows[:0]
		if err := f.pace(0); err != nil {
			return err
		}
		// Both are copied as they grow, and the accumulator again to be finished.
		return f.states.Hold(3*to.memory() + 2*f.results.Memory() + f.taken.Memory())
	}
	for group := range groups {
		for e := rowsOf(group); e.start < e.end; e.start++ {
			if f.values != nil && !f.values.Valid.Has(int(e.start)) {
				continue
			}
			if f.ids, f.rows = append(f.ids, int32(group)), append(f.rows, e.start); len(f.ids) == scan.BlockRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

func (f *frameAggregate) finish(a accumulator) error {
	results, err := a.finish()
	if err == nil {
		f.results.AppendRange(results, 0, results.Len)
	}
	return err
}
