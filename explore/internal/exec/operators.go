package exec

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
)

const (
	passTag = iota
	expandTag
	generateTag
	numberTag
	joinTag
	sortTag
)

func decodeOperator(r *wire.Reader) operator {
	switch r.Int() {
	case expandTag:
		op := &expandOperator{}
		for range r.Count() {
			op.lists = append(op.lists, decodeExprs(r))
		}
		return op
	case generateTag:
		return &generateOperator{expr.Decode(r), r.Bool()}
	case numberTag:
		return &numberOperator{r.Bool()}
	case joinTag:
		return decodeJoinOperator(r)
	case sortTag:
		return decodeSortOperator(r)
	}
	return passOperator{}
}

type passOperator struct{}

func (passOperator) run(s stageRun, emit emitter) error { return s.input(emit) }
func (passOperator) encode(w *wire.Writer)              { w.Int(passTag) }

type expandOperator struct{ lists [][]*expr.Expr }

func (op *expandOperator) encode(w *wire.Writer) {
	w.Int(expandTag)
	w.Int(len(op.lists))
	for _, list := range op.lists {
		encodeExprs(w, list)
	}
}

func (op *expandOperator) run(s stageRun, emit emitter) error {
	programs := make([]*expr.Program, len(op.lists))
	for i, list := range op.lists {
		programs[i] = expr.Compile(list...)
	}
	return s.input(func(batch *vector.Batch) error {
		for _, program := range programs {
			values, err := program.Eval(batch)
			if err == nil {
				err = pace.Check(s.ctx)
			}
			if err == nil {
				err = emit(&vector.Batch{Len: batch.Len, Columns: values})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// numberOperator adds a rising number: the task's, and below it a count of its rows.
type numberOperator struct {
	// positions gives a scan's positions instead, and so must be the first stage.
	positions bool
}

const taskRowBits = 38

func (op *numberOperator) encode(w *wire.Writer) {
	w.Int(numberTag)
	w.Bool(op.positions)
}

func (op *numberOperator) run(s stageRun, emit emitter) error {
	var column vector.Vector
	var out vector.Batch
	next := s.number << taskRowBits
	return s.input(func(batch *vector.Batch) error {
		first, rows := next, ascending[:batch.Len]
		if op.positions {
			first, rows = s.blockStart, s.passed()
		}
		numbers := vector.Values[int64](column.Alloc(bigintType, batch.Len))
		for i, row := range rows {
			numbers[i] = first + int64(row)
		}
		next += int64(batch.Len)
		out.Len, out.Columns = batch.Len, append(append(out.Columns[:0], batch.Columns...), &column)
		return emit(&out)
	})
}

type generateOperator struct {
	arg   *expr.Expr
	outer bool
}

func (op *generateOperator) encode(w *wire.Writer) {
	w.Int(generateTag)
	op.arg.Encode(w)
	w.Bool(op.outer)
}

func (op *generateOperator) run(s stageRun, emit emitter) error {
	program, width := expr.Compile(op.arg), len(s.types)
	places, elements := vector.New(vector.Of(vector.Int32)), vector.New(ElementType(op.arg.Type))
	var parents []int32
	var taken taker
	flush := func(batch *vector.Batch) error {
		if err := pace.Check(s.ctx); err != nil || len(parents) == 0 {
			return err
		}
		out := taken.start(width+2, len(parents))
		for _, column := range s.wanted {
			if column < width {
				taken.repeat(column, batch.Columns[column], parents)
			}
		}
		out.Columns[width], out.Columns[width+1] = places, elements
		err := emit(out)
		parents, places, elements = parents[:0], places.Reset(places.Type), elements.Reset(elements.Type)
		return err
	}
	return s.input(func(batch *vector.Batch) error {
		args, err := program.Eval(batch)
		for row := 0; row < batch.Len && err == nil; row++ {
			from, start, count := elementsAt(args[0], row)
			if count == 0 && op.outer {
				parents = append(parents, int32(row))
				places.AppendNulls(1)
				elements.AppendNulls(1)
			}
			for done := int64(0); err == nil && (done < count || len(parents) == scan.BlockRows); {
				n := int(min(count-done, int64(scan.BlockRows-len(parents))))
				for i := range n {
					parents = append(parents, int32(row))
					places.Append(vector.Scalar{Int: done + int64(i)})
				}
				if from != nil {
					elements.AppendRange(from, start+int(done), start+int(done)+n)
				} else {
					elements.AppendNulls(n)
				}
				if done += int64(n); len(parents) == scan.BlockRows {
					err = flush(batch)
				}
			}
		}
		if err != nil {
			return err
		}
		return flush(batch)
	})
}

// elementsAt says where the elements of a row are. A count has none to copy.
func elementsAt(v *vector.Vector, row int) (from *vector.Vector, start int, count int64) {
	v, row = v.Locate(row)
	switch {
	case !v.Valid.Has(row):
		return nil, 0, 0
	case v.Type.Storage() == vector.Lists:
		return v.Children[0], int(v.Offsets[row]), int64(v.Offsets[row+1] - v.Offsets[row])
	}
	return nil, 0, max(v.Get(row).Int, 0)
}
