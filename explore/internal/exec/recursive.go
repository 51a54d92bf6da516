package exec

import (
	"context"
	"fmt"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// mostRounds is Spark's limit too.
const mostRounds = 100

// Recursive has the anchor's rows, and then in rounds those that the step makes of the round before, until there are none.
type Recursive struct {
	Anchor, Step *Query
	Before       *Before
}

// Before is how a Recursive's step reads the last round.
type Before struct {
	Columns []*vector.Type
	rows    *relation
}

func (r *Recursive) Types() []*vector.Type { return r.Before.Columns }
func (b *Before) Types() []*vector.Type    { return b.Columns }

func (x runner) recursive(ctx context.Context, r *Recursive, filter []*expr.Expr, consume func(flow) error) error {
	for round, q := 0, r.Anchor; ; round, q = round+1, r.Step {
		rows, _, err := x.hold(ctx, x.flowsOf(ctx, q.Pipeline, nil), keeping{outputs: q.Outputs, step: r})
		if round > 0 {
			r.Before.rows.close()
		}
		if err != nil {
			return err
		}
		if round == mostRounds && rows.rows > 0 {
			err = fmt.Errorf("WITH RECURSIVE still makes rows after %d rounds; end it with a condition or a LIMIT", mostRounds)
		} else {
			err = consume(rows.as(r, filter))
		}
		if r.Before.rows = rows; err != nil || rows.rows == 0 {
			rows.close()
			return err
		}
	}
}
