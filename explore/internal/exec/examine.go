package exec

import (
	"context"

	"lakeglass/explore/internal/source"
)

// Lanes is how many tasks the workers run at once.
func (n *Node) Lanes() int { return n.workers * n.lanes }

// Examine takes a question about a text file to the next worker that is free.
func (n *Node) Examine(ctx context.Context, file *source.DataFile, question []byte) (answer []byte, worker int, _ source.Traffic, _ error) {
	n.openExaminers.Do(func() {
		n.examiners = make(chan int, n.Lanes())
		for lane := range n.Lanes() {
			n.examiners <- 1 + lane%n.workers
		}
	})
	select {
	case <-ctx.Done():
		return nil, 0, source.Traffic{}, ctx.Err()
	case worker := <-n.examiners:
		defer func() { n.examiners <- worker }()
		p, err := n.call(ctx, worker, &request{op: opExamine, splits: []split{{file: file}}, question: question})
		return p.answer, worker, p.traffic, err
	}
}
