package exec

import "lakeglass/explore/internal/vector"

// ordering sorts the rows of a call's struct. The value breaks the last ties, so that the order of merging cannot.
func (c Call) ordering() ordering {
	return lengthened(newOrdering(c.Order, false)[:len(c.Order)], len(c.Arg.Type.Fields))
}

// compareStructs orders two rows of flat structs by their members.
func (o ordering) compareStructs(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
	return o.compare(0, &vector.Batch{Columns: a.Children}, int(i), &vector.Batch{Columns: b.Children}, int(j))
}

// noRow stands for a NULL in a list of rows.
const noRow = -1

// appendRowsOr is AppendRows, but at noRow it takes the same place of fallback, or NULL if that is nil.
func appendRowsOr(dst, src *vector.Vector, rows []int32, fallback *vector.Vector) {
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && (rows[run] == noRow) == (rows[0] == noRow) {
			run++
		}
		switch {
		case rows[0] != noRow:
			dst.AppendRows(src, rows[:run])
		case fallback != nil:
			dst.AppendRange(fallback, dst.Len, dst.Len+run)
		default:
			dst.AppendNulls(run)
		}
		rows = rows[run:]
	}
}

// picker keeps each group's first row in an order.
type picker struct {
	order ordering
	kept  *vector.Vector // also rows that have since been beaten
	best  []int32        // each group's row of kept
	// Only a batch's best row for a group is copied. It is noted here until then.
	candidates, touched, winners []int32
}

func (p *picker) grow(groups int) {
	for len(p.best) < groups {
		p.best, p.candidates = append(p.best, noRow), append(p.candidates, noRow)
	}
}

func (p *picker) memory() int64 {
	return p.kept.Memory() + 4*int64(cap(p.best)+cap(p.candidates)+cap(p.touched)+cap(p.winners))
}

func (p *picker) add(rows *groupedRows, values *vector.Vector) {
	p.merge(rows.ids, []*vector.Vector{values})
}

func (p *picker) merge(ids []int32, columns []*vector.Vector) []*vector.Vector {
	values := columns[0]
	p.touched, p.winners = p.touched[:0], p.winners[:0]
	for row, id := range ids {
		switch rival := p.candidates[id]; {
		case !values.Valid.Has(row):
		case rival == noRow:
			p.candidates[id], p.touched = int32(row), append(p.touched, id)
		case p.order.compareStructs(values, int32(row), values, rival) < 0:
			p.candidates[id] = int32(row)
		}
	}
	for _, id := range p.touched {
		row := p.candidates[id]
		if p.best[id] == noRow || p.order.compareStructs(values, row, p.kept, p.best[id]) < 0 {
			p.best[id], p.winners = int32(p.kept.Len+len(p.winners)), append(p.winners, row)
		}
		p.candidates[id] = noRow
	}
	p.kept.AppendRows(values, p.winners)
	if p.kept.Len > 2*len(p.best) {
		p.kept = p.states()[0]
		for id, row := range p.best {
			if row != noRow {
				p.best[id] = int32(id)
			}
		}
	}
	return columns[1:]
}

func (p *picker) states() []*vector.Vector {
	state := vector.New(p.kept.Type)
	appendRowsOr(state, p.kept, p.best, nil)
	return []*vector.Vector{state}
}

func (p *picker) finish() (*vector.Vector, error) { return valueOf(p.states()[0]), nil }

// valueOf is a struct's last member.
func valueOf(v *vector.Vector) *vector.Vector { return v.Children[len(v.Children)-1] }
