package textfile

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/wire"
)

// guessBytes is how much text a Splittable gets to guess from.
const guessBytes = 64 << 10

// Survey gives each worker a stretch whose ends it has to guess. A stretch counts only if it
// starts where the one before it was found to end; any other is surveyed again from there.
func (f *file) Survey(ctx context.Context, survey source.Survey) (source.TextFile, error) {
	if !f.partial {
		return f, nil
	}
	bounds := []int64{f.end()}
	if _, splittable := f.dialect.(Splittable); splittable && !f.sequential() {
		for at := f.stretchEnd(f.end(), survey.AtOnce); at < f.size; at = f.stretchEnd(at, survey.AtOnce) {
			bounds = append(bounds, at)
		}
	}
	bounds = append(bounds, math.MaxInt64)
	examine := func(ctx context.Context, from, to int64, exact bool) (*stretch, error) {
		var question wire.Writer
		(&layout{content: f.content, dialect: f.dialect, start: from}).encode(&question)
		question.Int64(to)
		question.Bool(exact)
		wanted := f.wantedColumns(survey)
		question.Int(len(wanted))
		for _, column := range wanted {
			question.Int(column)
		}
		answer, worker, err := survey.Ask(ctx, question.Data)
		if err != nil {
			return nil, err
		}
		found := f.format.decodeStretch(&wire.Reader{Data: answer})
		for i := 0; i < len(found.chunks) && len(wanted) > 0; i++ {
			found.chunks[i].home = worker
		}
		return found, nil
	}
	all := &stretch{layout: f.layout, lines: f.lines, rejects: rejects{slices.Clone(f.rejects.first), f.rejects.count}}
	all.chunks = slices.Clone(all.chunks)
	join := func(ctx context.Context, i int, next *stretch) (err error) {
		if next.start != all.end() {
			if next, err = examine(ctx, all.end(), bounds[i+1], true); err != nil {
				return err
			}
		}
		if all.extend(next); next.tooLong {
			return f.format.tooLong(all.lines + 1)
		} else if next.failure != "" {
			return errors.New(next.failure)
		}
		return nil
	}
	// Stretches are joined as they come, so that a fault near the start of a large file ends its survey.
	queue := inOrder{waiting: map[int]*stretch{}}
	err := pace.Parallel(ctx, len(bounds)-1, survey.AtOnce, func(ctx context.Context, i int) error {
		found, err := examine(ctx, bounds[i], bounds[i+1], i == 0)
		if err != nil {
			return err
		}
		for next := queue.add(i, found); next != nil; next = queue.advance() {
			if err := join(ctx, i, next); err != nil {
				return err
			}
			i++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f.format.newFile(all.layout, progress{all.lines, all.rejects, f.size, false, f.skip})
}

// inOrder gives out numbered stretches one at a time and in order, without making anyone wait.
type inOrder struct {
	mu      sync.Mutex
	turn    int
	waiting map[int]*stretch
}

// add returns the stretch if its turn has come, and otherwise keeps it.
func (q *inOrder) add(number int, s *stretch) *stretch {
	q.mu.Lock()
	defer q.mu.Unlock()
	if number == q.turn {
		return s
	}
	q.waiting[number] = s
	return nil
}

// advance ends a turn, and returns the next stretch if that has been added.
func (q *inOrder) advance() *stretch {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.turn++
	defer delete(q.waiting, q.turn)
	return q.waiting[q.turn]
}

// stretchEnd keeps stretches short near the start, when no statement may have said what it wants, and near the end, so that all workers finish together.
func (f *file) stretchEnd(start int64, atOnce int) int64 {
	longest := f.format.sizes.Stretch
	return start + max(longest/8, min(longest, min(start, f.size-start)/int64(atOnce)))
}

func (f *format) Examine(ctx context.Context, r *source.Reader, question []byte) (_ []byte, err error) {
	asked := &wire.Reader{Data: question}
	found, to, exact := &stretch{layout: f.decodeLayout(asked)}, asked.Int64(), asked.Bool()
	kept := &shelver{shelf: r.Shelf}
	for range asked.Count() {
		kept.columns = append(kept.columns, asked.Int())
	}
	if err := r.Memory.Reserve(found.memory()); err != nil {
		return nil, err
	}
	defer r.Memory.Release(found.memory())
	text := f.newStream(found.content)
	if !exact {
		found.start, err = guess(ctx, r, text, found.dialect, found.start)
	}
	if err == nil && to != math.MaxInt64 {
		to, err = guess(ctx, r, text, found.dialect, to)
	}
	if err == nil {
		text.expect(to)
		err = f.survey(ctx, r, text, found, to, kept)
	}
	// After a wrong guess, a fault means nothing. Only the coordinator can tell.
	if err != nil && !exact && ctx.Err() == nil {
		found.failure, err = err.Error(), nil
	}
	var answer wire.Writer
	found.encode(&answer)
	return answer.Data, err
}

func guess(ctx context.Context, r *source.Reader, text *stream, dialect Dialect, at int64) (int64, error) {
	buffer, err := r.Memory.Borrow(guessBytes)
	if err != nil {
		return 0, err
	}
	defer r.Memory.Return(buffer)
	n, err := text.read(ctx, r, buffer, at)
	return at + int64(max(dialect.(Splittable).Guess(buffer[:n]), 0)), err
}

// survey extends a stretch by the whole records that end by an offset.
func (f *format) survey(ctx context.Context, r *source.Reader, text *stream, found *stretch, to int64, kept *shelver) error {
	var buffer []byte
	defer func() { r.Memory.Return(buffer) }()
	for size, held := f.sizes.Chunk, 0; found.end() < to; {
		if size != len(buffer) {
			resized, err := r.Memory.Borrow(size)
			if err != nil {
				return err
			}
			copy(resized, buffer[:held])
			r.Memory.Return(buffer)
			buffer = resized
		}
		wanted := int(min(int64(size), to-found.end()))
		n, err := text.read(ctx, r, buffer[held:wanted], found.end()+int64(held))
		if err != nil {
			return err
		}
		held += n
		last, atEnd := held < wanted, found.end()+int64(held) == to
		p := &Piece{Text: buffer[:held], Last: last, Memory: r.Memory}
		if kept.shelf != nil && len(kept.columns) > 0 {
			p.Use = func(dialect Shelvable, records Records) { kept.shelve(ctx, dialect, records, found.end(), p) }
		}
		used, err := found.take(ctx, p)
		if found.tooLong = used == 0 && held >= f.sizes.Record; found.tooLong {
			// A syntax may leave the end of a record's line to the next piece.
			before := p.Text[:held-len(bytes.TrimLeft(p.Text, ", \t\r\n"))]
			found.lines += int64(bytes.Count(before, []byte("\n")))
		}
		if err != nil || last || atEnd || found.tooLong {
			return err
		}
		if held = copy(buffer, buffer[used:held]); used == 0 {
			size = min(2*size, f.sizes.Record)
		} else if held < f.sizes.Chunk {
			size = f.sizes.Chunk
		}
	}
	return nil
}
