package plan

import (
	"hash/maphash"
	"math"
	"strings"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

// Aliases, BETWEEN and merged subqueries repeat expressions, so a short text
// can stand for a tree of any size. Later stages walk the whole tree.
const (
	maxNodes  = 2_000_000
	maxHeight = 2100 // the parser's limit, with a cast at each level
	maxSteps  = 20_000
	// maxDepth is how many stages may lie below one another, since each takes some of a browser's small stack.
	maxDepth = 250
)

const tooComplex = "the statement is too complex once its aliases and subqueries are written out"

// shape sums up an expression. Equal expressions have equal hashes.
type shape struct {
	nodes, height int
	columns       int // one more than the highest column index
	hash          uint64
}

// shapes remembers calls, so that a shared part is measured once.
type shapes map[*expr.Expr]shape

var hashSeed = maphash.MakeSeed()

func (known shapes) of(e *expr.Expr) shape {
	s := shape{nodes: 1, height: 1}
	switch e.Op {
	case expr.OpColumn:
		s.columns, s.hash = e.Column+1, uint64(e.Column)
	case expr.OpLiteral:
		s.hash = maphash.Bytes(hashSeed, e.Value.Bytes) ^ uint64(e.Value.Int) ^ math.Float64bits(math.Abs(e.Value.Float))
	default:
		if s, ok := known[e]; ok {
			return s
		}
		s.hash = maphash.String(hashSeed, e.Name)
		if _, member, ok := e.AsMember(); ok {
			s.hash += uint64(member)
		}
		for _, arg := range e.Args {
			part := known.of(arg)
			s.nodes = min(s.nodes+part.nodes, maxNodes+1)
			s.height, s.columns = max(s.height, part.height+1), max(s.columns, part.columns)
			s.hash = s.hash*0x9E3779B97F4A7C15 + part.hash
		}
		known[e] = s
	}
	return s
}

func (p *planner) checkSize(at sql.Node, e *expr.Expr) {
	if s := p.shapes.of(e); p.spent+s.nodes > maxNodes || s.height > maxHeight {
		p.fail(at, tooComplex)
	}
}

// spend counts a whole expression against the statement's limit.
func (p *planner) spend(at sql.Node, e *expr.Expr) *expr.Expr {
	p.checkSize(at, e)
	p.spent += p.shapes.of(e).nodes
	return e
}

// spendStep counts a node of the logical tree. WITH tables that each read the one before twice double them every time.
func (p *planner) spendStep() {
	if p.spent += maxNodes / maxSteps; p.spent > maxNodes {
		p.fail(p.everywhere(), tooComplex)
	}
}

// exprSet numbers different expressions in the order they are added.
type exprSet struct {
	shapes shapes
	list   []*expr.Expr
	byHash map[uint64][]int
}

func (p *planner) newExprSet() *exprSet {
	return &exprSet{shapes: p.shapes, byHash: map[uint64][]int{}}
}

// find returns -1 for an expression that was not added.
func (s *exprSet) find(e *expr.Expr) int {
	for _, i := range s.byHash[s.shapes.of(e).hash] {
		if expr.Equal(s.list[i], e) {
			return i
		}
	}
	return -1
}

func (s *exprSet) add(e *expr.Expr) int {
	if i := s.find(e); i >= 0 {
		return i
	}
	hash := s.shapes.of(e).hash
	s.byHash[hash] = append(s.byHash[hash], len(s.list))
	s.list = append(s.list, e)
	return len(s.list) - 1
}

// column refers to an entry as a key of an aggregate.
func (s *exprSet) column(i int) *expr.Expr { return columnFor(i, s.list[i]) }

// columnFor refers to a column that an earlier step computed as e, under a name that EXPLAIN can show as an operand.
func columnFor(i int, e *expr.Expr) *expr.Expr {
	name := e.String()
	if e.Op == expr.OpCall && strings.Contains(name, " ") && !strings.HasPrefix(strings.ToLower(name), e.Name+"(") {
		name = "(" + name + ")"
	}
	return expr.Column(i, name, e.Type)
}

// regroup rewrites e over the entries as columns. It calls other for a column that lies in no entry.
func (s *exprSet) regroup(e *expr.Expr, other func(column *expr.Expr) *expr.Expr) *expr.Expr {
	return expr.Replace(e, func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpLiteral {
			return part
		}
		if i := s.find(part); i >= 0 {
			return s.column(i)
		}
		if part.Op == expr.OpColumn {
			return other(part)
		}
		return nil
	})
}
