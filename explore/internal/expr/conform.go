package expr

import (
	"fmt"

	"lakeglass/explore/internal/vector"
)

// Conform widens e to a type that Widen gave. Struct members are matched by name, and missing ones are NULL.
func Conform(e *Expr, to *vector.Type) (*Expr, error) {
	if !conforms(e.Type, to) {
		return nil, fmt.Errorf("%s does not hold every value of %s", to, e.Type)
	}
	if len(to.Fields) == 0 || e.Type.Kind == vector.Null || e.Type.Equal(to) {
		return coerce(e, to), nil
	}
	return apply("conform", to, e), nil
}

func conforms(from, to *vector.Type) bool {
	if from.Kind == vector.Null {
		return true
	}
	if from.Kind != to.Kind || len(to.Fields) == 0 {
		return holds(to, from)
	}
	for _, field := range to.Fields {
		if at := sourceField(from, field); at >= 0 && !conforms(from.Fields[at].Type, field.Type) {
			return false
		}
	}
	return true
}

func sourceField(from *vector.Type, field vector.Field) int {
	if from.Kind != vector.Struct {
		return 0
	}
	return vector.FieldIndex(from.Fields, field.Name)
}

// bindConform keeps the offsets and NULLs, and conforms the children with a program of their own.
func bindConform(e *Expr) evaluator {
	from := e.Args[0].Type
	members := make([]*Expr, len(e.Type.Fields))
	for i, field := range e.Type.Fields {
		if at := sourceField(from, field); at < 0 {
			members[i] = null(field.Type)
		} else {
			members[i], _ = Conform(Column(at, field.Name, from.Fields[at].Type), field.Type)
		}
	}
	program := Compile(members...)
	scratch, children := make([]vector.Vector, len(members)), make([]*vector.Vector, len(members))
	var batch vector.Batch
	return func(c *call) *vector.Vector {
		c.strict()
		v := c.flat(0)
		if batch.Len, batch.Columns = v.Len, v.Children; from.Kind != vector.Struct {
			batch.Len = v.Children[0].Len
		}
		program.compute(&batch) // only the slots of NULLs can fail
		for i, n := range program.outputs {
			children[i] = n.result.Flatten(&scratch[i])
		}
		result := c.borrow(v)
		result.Children = children
		return result
	}
}
