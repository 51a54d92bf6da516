package expr

import (
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const (
	amongName = "among"
	// mostAdmitted is how many members are tried, one by one, against a partition's transform.
	mostAdmitted = 1024
)

func init() { functions[amongName] = &function{name: amongName, bind: bindAmong} }

// KeySet says where a set of integers is kept, and how many they are.
type KeySet struct{ Count, Job, Part, Low int64 }

// Among tests whether a key that is stored as a signed integer is in a set. The set is too
// large to be encoded with each task, so a node that decodes the test gives it the words again.
func Among(key *Expr, set KeySet, words []byte) *Expr {
	e := &Expr{Op: OpCall, Type: booleanType, Name: amongName, Args: []*Expr{key}}
	for _, number := range [...]int64{set.Count, set.Job, set.Part, set.Low} {
		e.Args = append(e.Args, Literal(vector.Int64Of(number)))
	}
	e.Value.Items = []vector.Scalar{{Bytes: words}}
	return e
}

// KeyWords is where a test that Among made, and all its rewritings, have the set. It holds nil once the test is decoded.
func KeyWords(e *Expr) *[]byte {
	if e.Value.Items == nil {
		e.Value.Items = make([]vector.Scalar, 1)
	}
	return &e.Value.Items[0].Bytes
}

// KeySetOf recognises what Among made.
func KeySetOf(e *Expr) (KeySet, bool) {
	if !e.is(amongName) {
		return KeySet{}, false
	}
	return KeySet{e.Args[1].Value.Int, e.Args[2].Value.Int, e.Args[3].Value.Int, e.Args[4].Value.Int}, true
}

func rankedSetOf(e *Expr) kernel.RankedSet {
	place, _ := KeySetOf(e)
	return kernel.RankedSet{Low: place.Low, Words: vector.View[uint64](*KeyWords(e))}
}

func amongDomain(d domain, e *Expr) outcomes {
	o := outcomeIf(d.null, canBeNull)
	if !d.values {
		return o
	}
	set := rankedSetOf(e)
	low, high := set.Low, set.High()
	if d.bounded {
		low, high = max(low, d.min.Int), min(high, d.max.Int)
	}
	inside := set.CountBetween(low, high)
	if inside > 0 && d.admits != nil && set.Len() <= mostAdmitted {
		for member := range set.All {
			if low <= member && member <= high && d.admits(vector.Scalar{Type: e.Args[0].Type, Int: member}) {
				return o | canBeTrue | canBeFalse
			}
		}
		inside = 0
	}
	all := d.bounded && inside > 0 && uint64(inside-1) == uint64(d.max.Int-d.min.Int)
	return o | outcomeIf(inside > 0, canBeTrue) | outcomeIf(!all, canBeFalse)
}

func bindAmong(e *Expr) evaluator {
	set := rankedSetOf(e)
	return func(c *call) *vector.Vector {
		if c.strict(); e.Args[0].Type.Storage() == vector.I32 {
			kernel.MarkRanked(c.alloc(), vector.View[int32](c.data(0)), set)
		} else {
			kernel.MarkRanked(c.alloc(), vector.View[int64](c.data(0)), set)
		}
		return c.done()
	}
}
