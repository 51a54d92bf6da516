package exec

import (
	"context"
	"sync"
	"sync/atomic"

	"lakeglass/explore/internal/pace"
)

// workerOf is the node that had a share last.
func (n *Node) workerOf(s *share) int {
	if !s.stored() {
		if worker, moved := n.affinity.Load(s.key); moved {
			return worker.(int)
		}
	}
	return s.worker
}

// schedule hands out shares, each to the node that had it last, in the order given.
type schedule struct {
	node   *Node
	shares []*share

	mu       sync.Mutex
	queues   [][]int // by node: indexes of shares
	running  []int
	finished int
	stopped  bool
}

type shareWork func(ctx context.Context, node, share int) (more bool, err error)

// each runs work for every share, or until some work says that there is no need for more.
func (r *relation) each(ctx context.Context, shares []*share, work shareWork) error {
	return r.wave(ctx, shares, 0, len(shares), work)
}

// eachInformed is each for work that can spare later work some reading. Learn is called before work
// starts. Over remote files, that happens in waves, each of which runs whole: what is read then
// does not depend on timing, so a repeated query finds all of it in the disk cache.
func (r *relation) eachInformed(ctx context.Context, shares []*share, learn func(), work shareWork) error {
	if !r.remote {
		return r.each(ctx, shares, func(ctx context.Context, node, share int) (bool, error) {
			learn()
			return work(ctx, node, share)
		})
	}
	var enough atomic.Bool
	for first, size := 0, 1; first < len(shares) && !enough.Load(); first, size = first+size, min(2*size, 4*r.node.workers*r.node.lanes) {
		learn()
		err := r.wave(ctx, shares, first, min(first+size, len(shares)), func(ctx context.Context, node, share int) (bool, error) {
			more, err := work(ctx, node, share)
			enough.CompareAndSwap(false, !more)
			return true, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *relation) wave(ctx context.Context, shares []*share, first, end int, work shareWork) error {
	nodes := r.node.workers + 1
	s := &schedule{node: r.node, shares: shares, queues: make([][]int, nodes), running: make([]int, nodes), finished: first}
	for i := first; i < end; i++ {
		node := r.node.workerOf(shares[i])
		s.queues[node] = append(s.queues[node], i)
	}
	r.meter.setProgress(first, len(shares))
	lanes := nodes * r.node.lanes
	return pace.Parallel(ctx, lanes, lanes, func(ctx context.Context, lane int) error {
		node := lane % nodes
		for i := s.next(node); i >= 0 && ctx.Err() == nil; i = s.next(node) {
			more, err := work(ctx, node, i)
			if err != nil {
				return err
			}
			r.meter.setProgress(s.finish(node, more), len(shares))
		}
		return ctx.Err()
	})
}

// next returns the index of a node's next share, or -1.
func (s *schedule) next(node int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queues[node]) == 0 && node != coordinator && s.running[node] == 0 {
		s.steal(node)
	}
	if s.stopped || len(s.queues[node]) == 0 {
		return -1
	}
	i := s.queues[node][0]
	s.queues[node] = s.queues[node][1:]
	s.running[node]++
	return i
}

// steal gives an idle worker a share from the longest queue. A moved share
// loses its cached columns, so the last one of a queue is left where it is.
func (s *schedule) steal(thief int) {
	victim := thief
	for node, queue := range s.queues {
		if node != coordinator && len(queue) > max(1, len(s.queues[victim])) && !s.shares[queue[0]].stored() && !s.shares[queue[len(queue)-1]].splits[0].sequential() {
			victim = node
		}
	}
	if queue := s.queues[victim]; victim != thief && !s.stopped {
		last := len(queue) - 1
		s.queues[victim], s.queues[thief] = queue[:last], []int{queue[last]}
		s.node.affinity.Store(s.shares[queue[last]].key, thief)
	}
}

func (s *schedule) finish(node int, more bool) (finished int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[node]--
	s.finished++
	s.stopped = s.stopped || !more
	return s.finished
}
