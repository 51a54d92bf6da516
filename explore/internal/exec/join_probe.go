package exec

import (
	"errors"
	"math"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
)

var errManyRows = errors.New("a subquery that stands for one value gave more than one row; use an aggregate or LIMIT 1")

// prober matches blocks of a join's probe side against one table.
type prober struct {
	*joinOperator
	stageRun
	emit emitter

	table        *joinTable
	buildMatched marks
	// If the build side takes several tables, earlier marks the probe rows that matched in those before.
	earlier     marks
	seen        int
	first, last bool

	keys      *expr.Program
	condition conjuncts
	tested    []int
	scratch   groupScratch
	block     *vector.Batch
	matched   []uint8
	found     []int32
	// Pairs that wait for the condition.
	probeRows, buildRows []int32
	padded               bool
	candidates, out      taker
}

func newProber(op *joinOperator, s stageRun, emit emitter) *prober {
	return &prober{
		joinOperator: op, stageRun: s, emit: emit, first: true,
		keys: expr.Compile(op.probeKeys...), condition: compileConjuncts(op.conjuncts), tested: expr.Columns(op.conjuncts...),
	}
}

// pass sends the whole probe side past a table.
func (p *prober) pass(table *joinTable, last bool) error {
	p.table, p.last, p.seen, p.buildMatched = table, last, 0, nil
	if p.buildKeeps != keepNone {
		p.buildMatched = newMarks(table.rows + 1)
	}
	err := p.input(p.probe)
	p.first = false
	return err
}

func (p *prober) probe(block *vector.Batch) error {
	keys, err := p.keys.Eval(block)
	if err != nil {
		return err
	}
	ids := p.table.lookUp(&p.scratch, keys, block.Len)
	for i, key := range keys {
		if !p.nullSafe[i] && p.table.ranked.Words == nil {
			dropNulls(ids, key)
		}
	}
	p.block, p.matched = block, vector.Resized(p.matched, block.Len)
	clear(p.matched)
	for row := 0; !p.first && row < block.Len; row++ {
		if p.earlier.has(p.seen + row) {
			p.matched[row] = 1
		}
	}
	if p.pairs || len(p.condition) > 0 {
		err = p.pairUp(ids)
	} else {
		p.markByKey(ids)
	}
	if err != nil {
		return err
	}
	if p.last {
		p.seen += block.Len
		return p.emitLoneRows()
	}
	if p.probeKeeps != keepNone {
		p.earlier = lengthened(p.earlier, max(len(p.earlier), (p.seen+block.Len+63)>>6))
		for row, matched := range p.matched {
			if matched != 0 {
				p.earlier.set(p.seen + row)
			}
		}
	}
	p.seen += block.Len
	return nil
}

func (p *prober) markByKey(ids []int32) {
	found, matched, buildMatched := p.rowsWithKey(ids), p.matched, p.buildMatched
	for i := 0; p.probeKeeps != keepNone && i < len(found); i++ {
		matched[found[i]] = 1
	}
	for i := 0; buildMatched != nil && i < len(found); i++ {
		if rows := p.table.rowsOf(ids[found[i]]); !buildMatched.has(int(rows[0])) {
			for _, buildRow := range rows {
				buildMatched.set(int(buildRow))
			}
		}
	}
}

// rowsWithKey returns the rows whose key the table has.
func (p *prober) rowsWithKey(ids []int32) []int32 {
	p.found = vector.Resized(p.found, len(ids))
	return kernel.SelectRange(p.found, ids, nil, 0, math.MaxInt32)
}

func (p *prober) pairUp(ids []int32) error {
	t := p.table
	// Where the key alone decides, a row without a match keeps its place among the others.
	inPlace := p.pairs && p.probeKeeps == keepUnmatched && len(p.condition) == 0 && p.first && p.last
	found := p.rowsWithKey(ids)
	if t.starts == nil && (!inPlace || len(found) == len(ids)) {
		p.probeRows, p.buildRows = append(p.probeRows, found...), vector.Resized(p.buildRows, len(found))
		kernel.LookupGroups(p.buildRows, ids, found)
		kernel.LookupGroups(p.buildRows, t.byKey, p.buildRows)
		return p.settle()
	}
	if inPlace {
		found = ascending[:len(ids)]
	}
	needsAll, pad := p.pairs || p.buildMatched != nil, []int32{int32(t.rows)}
	for _, row := range found {
		rows := pad
		if id := ids[row]; id != noMatch {
			rows = t.rowsOf(id)
		}
		for _, buildRow := range rows {
			p.probeRows, p.buildRows, p.padded = append(p.probeRows, row), append(p.buildRows, buildRow), p.padded || int(buildRow) == t.rows
			if len(p.probeRows) < scan.BlockRows {
				continue
			}
			if err := p.settle(); err != nil {
				return err
			}
			if !needsAll && p.matched[row] != 0 {
				break
			}
		}
	}
	return p.settle()
}

// settle tests the waiting pairs, and notes and emits those that match.
func (p *prober) settle() error {
	probeRows, buildRows, padded := p.probeRows, p.buildRows, p.padded
	p.probeRows, p.buildRows, p.padded = probeRows[:0], buildRows[:0], false
	if err := pace.Check(p.ctx); err != nil || len(probeRows) == 0 {
		return err
	}
	if len(p.condition) > 0 {
		passed, err := p.condition.selectRows(p.assemble(&p.candidates, p.tested, p.block, probeRows, p.table, buildRows, false))
		if err != nil {
			return err
		}
		for i, pair := range passed {
			probeRows[i], buildRows[i] = probeRows[pair], buildRows[pair]
		}
		probeRows, buildRows = probeRows[:len(passed)], buildRows[:len(passed)]
	}
	for i := 0; p.probeKeeps != keepNone && i < len(probeRows); i++ {
		if p.single && p.matched[probeRows[i]] != 0 {
			return errManyRows
		}
		p.matched[probeRows[i]] = 1
	}
	for i := 0; p.buildMatched != nil && i < len(buildRows); i++ {
		p.buildMatched.set(int(buildRows[i]))
	}
	if !p.pairs || len(probeRows) == 0 {
		return nil
	}
	return p.emit(p.assemble(&p.out, p.wanted, p.block, probeRows, p.table, buildRows, padded))
}

func (p *prober) emitLoneRows() error {
	if p.probeKeeps == keepNone {
		return nil
	}
	rows := p.probeRows[:0]
	for row, matched := range p.matched {
		if p.probeKeeps.keeps(matched != 0) {
			rows = append(rows, int32(row))
		}
	}
	if p.probeRows = rows[:0]; len(rows) == 0 {
		return nil
	}
	out := p.assemble(&p.out, p.wanted, p.block, rows, nil, nil, false)
	if p.probeKeeps == keepAll {
		out.Columns[len(out.Columns)-1] = viewOf(booleanType, p.matched)
	}
	return p.emit(out)
}
