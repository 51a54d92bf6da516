package exec

import (
	"context"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/vector"
)

// Shared is rows that several steps read. They are computed once, and stored until the cursor has its own.
type Shared struct{ Input *Query }

func (s *Shared) Types() []*vector.Type { return s.Input.Types() }

func (x runner) shared(ctx context.Context, s *Shared, filter []*expr.Expr, consume func(flow) error) error {
	if x.meter.shared[s] == nil {
		r, _, err := x.hold(ctx, x.flowsOf(ctx, s.Input.Pipeline, nil), keeping{outputs: s.Input.Outputs, step: s})
		if err != nil {
			return err
		}
		x.meter.shared[s] = r
	}
	return consume(x.meter.shared[s].as(s, filter))
}

func (m *meter) closeShared() {
	for s, r := range m.shared {
		r.close()
		delete(m.shared, s)
	}
}
