package explore

import (
	"context"
	"errors"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// tracing marks the context of a query that is run for its footprint.
type tracing struct{}

// Trace runs a query to its end, and returns what it read.
func (c *catalog) Trace(ctx context.Context, query string) (*source.Footprint, error) {
	// A view could otherwise trace itself for ever.
	if ctx.Value(tracing{}) != nil {
		return nil, errors.New("a query whose reads are being traced cannot trace another")
	}
	result, err := c.session.run(context.WithValue(ctx, tracing{}, true), request{text: query, readOnly: true})
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if err := result.stream(ctx, 0, exec.NoLimit, nil, func(*vector.Batch) error { return nil }); err != nil {
		return nil, err
	}
	// A copy, since tasks that ran ahead of a limit may yet report.
	return source.ParseFootprint(result.cursor.Footprint().Text())
}
