package expr_test

import (
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// Whatever a resolver accepts, its evaluator must handle: a value of the
// promised type, or an error that CanFail announced.
func TestEveryCallIsRefusedOrEvaluated(t *testing.T) {
	r := seeded(5)
	var operands []*expr.Expr
	for _, f := range schema {
		operands = append(operands, columnOf(f.Name))
	}
	for sql := range strings.SplitSeq("NULL; 1; -2; 'a'; 'month'; '2024-01-01'; 1.5; INTERVAL 1 DAY; if(b, INTERVAL 1 HOUR, NULL); if(b, NULL, NULL); "+
		"CAST(s AS binary); CAST(millis AS time); array(); array(s); array(point); TRY_CAST(s AS uuid); CAST(NULL AS variant)", "; ") {
		operands = append(operands, mustBind(t, sql))
	}
	evaluated := 0
	check := func(e *expr.Expr, err error) {
		if err != nil {
			return
		}
		defer func() {
			if failure := recover(); failure != nil {
				t.Fatalf("%s :: %s: %v", e, e.Type, failure)
			}
		}()
		batch := r.batch(e, nil)
		results, err := expr.Compile(e).Eval(batch)
		if err != nil && !expr.CanFail(e) {
			t.Fatalf("%s cannot fail, but: %v", e, err)
		}
		if err == nil && (!results[0].Type.Equal(e.Type) || results[0].Flatten(new(vector.Vector)).Clone().Len != batch.Len) {
			t.Fatalf("%s: got %d rows of %s", e, results[0].Len, results[0].Type)
		}
		evaluated++
	}
	for _, a := range operands {
		for _, b := range operands {
			check(expr.Cast(a, b.Type, r.IntN(2) == 0))
		}
	}
	for _, name := range append(expr.FunctionNames(), strings.Fields("+ - * / % div = < <=> in and or not case subscript & ~ ||")...) {
		for range 250 {
			args := make([]*expr.Expr, oneOf(r, 0, 1, 1, 2, 2, 2, 2, 3, 3, 4))
			for i := range args {
				args[i] = oneOf(r, operands...)
			}
			// A wild count would fill the memory before it failed.
			if len(args) > 1 && (name == "repeat" || strings.HasSuffix(name, "pad")) {
				args[1] = columnOf("i8")
			}
			if len(args) > 1 && (name == "array_repeat" || name == "array_insert" || name == "sequence") {
				args[1] = columnOf("i8")
			}
			if len(args) > 0 && (name == "space" || name == "sequence") {
				args[0] = columnOf("i8")
			}
			check(expr.Call(name, args...))
		}
	}
	if evaluated < 2000 {
		t.Errorf("only %d calls were accepted", evaluated)
	}
}
