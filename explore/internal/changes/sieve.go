package changes

import "lakeglass/explore/internal/vector"

// sieve finds where among many events the few changes lie. All the events of an
// identity fall in one bucket, and a bucket whose events cancel sums to zero.
type sieve []bucket

type bucket struct {
	sum               vector.Digest
	leaving, entering uint32
	// images says that a writer stated an update here, which stands even if it changed no value.
	images bool
	pass   int32
}

const bucketBytes = 32

// The passes of buckets that need none.
const (
	cancelled = -1
	// The events of an unopposed bucket all leave or all enter, so they remain as they are.
	unopposed = -2
)

func (s sieve) bucket(e event) *bucket { return &s[e.identity.A>>32*uint64(len(s))>>32] }

func (s sieve) add(events []event) {
	for _, e := range events {
		b, term := s.bucket(e), e.identity.WithWord(1).With(e.content)
		if e.kind().leaves() {
			b.leaving, term = b.leaving+1, vector.Digest{A: -term.A, B: -term.B}
		} else {
			b.entering++
		}
		b.sum.A, b.sum.B, b.images = b.sum.A+term.A, b.sum.B+term.B, b.images || e.kind().image()
	}
}

// plan gives each bucket its pass, with about room events to each, and returns the number of passes.
func (s sieve) plan(room int64) (passes int32) {
	var pass int32
	var held int64
	for i := range s {
		b := &s[i]
		events := int64(b.leaving) + int64(b.entering)
		switch {
		case !b.images && b.leaving == b.entering && b.sum == vector.Digest{}:
			b.pass = cancelled
			continue
		case !b.images && min(b.leaving, b.entering) == 0:
			b.pass = unopposed
		case held > 0 && held+events > room:
			pass++
			b.pass, held = pass, events
		default:
			b.pass, held = pass, held+events
		}
		passes = pass + 1
	}
	return passes
}
