package expr

import (
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

const amongName = "among"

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
	e.Value.Bytes = words
	return e
}

// KeySetOf recognises what Among made. Its words are the Bytes of its Value.
func KeySetOf(e *Expr) (KeySet, bool) {
	if !e.is(amongName) {
		return KeySet{}, false
	}
	return KeySet{e.Args[1].Value.Int, e.Args[2].Value.Int, e.Args[3].Value.Int, e.Args[4].Value.Int}, true
}

func bindAmong(e *Expr) evaluator {
	place, _ := KeySetOf(e)
	set := kernel.RankedSet{Low: place.Low, Words: vector.View[uint64](e.Value.Bytes)}
	return func(c *call) *vector.Vector {
		if c.strict(); e.Args[0].Type.Storage() == vector.I32 {
			kernel.MarkRanked(c.alloc(), vector.View[int32](c.data(0)), set)
		} else {
			kernel.MarkRanked(c.alloc(), vector.View[int64](c.data(0)), set)
		}
		return c.done()
	}
}
