package exec

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scan"
	"lakeglass/internal/turn"
)

// coordinator is the number of the node that holds cursors. Workers count from 1.
const coordinator = 0

// Sizes are the units that work is cut into. They never change an answer; tests shrink them.
type Sizes struct {
	// SplitRows is the least that a large row group is cut into. Cuts between blocks suit the cache.
	SplitRows int64
	// PartialGroups is how many groups a task gathers before it passes them on.
	PartialGroups int
	// SortRows is how many rows of an order are gathered in one pass to find a window.
	SortRows int64
	// PieceBytes caps one reply of rows.
	PieceBytes int64
	// LocalBytes is the size up to which the coordinator scans a table of small
	// files itself. Where workers share no cache with it, that saves reading each file again.
	LocalBytes int64
	// HeldChanges is how many rows of some commits are compared in a single pass.
	HeldChanges int64
	// TableRows is the most rows in one hash table of a join.
	TableRows int
	// AlwaysSpill sends to temporary storage all that can go there.
	AlwaysSpill bool
	// Without turns optimisations off, so that tests can show what each one spares.
	Without Optimisation
}

// Optimisation is a set of ways to do less work.
type Optimisation uint8

const (
	PushThroughJoins Optimisation = 1 << iota
	JoinOrder
	RuntimeFilters
	PartitionWise
	Thresholds
)

// Uses reports whether an optimisation is on. Those that skip data are shortcuts.
func (n *Node) Uses(o Optimisation) bool {
	return n == nil || n.sizes.Without&o == 0 && (n.env.Shortcuts || o&(RuntimeFilters|PartitionWise) == 0)
}

// Shortcuts reports whether work may be skipped on the word of metadata.
func (n *Node) Shortcuts() bool { return n.env.Shortcuts }

// Sizes returns the node's, or the usual ones for no node.
func (n *Node) Sizes() Sizes {
	if n == nil {
		return DefaultSizes()
	}
	return n.sizes
}

// DefaultSizes are the sizes outside tests.
func DefaultSizes() Sizes {
	return Sizes{SplitRows: 32 * scan.BlockRows, PartialGroups: 1 << 16, SortRows: 1 << 15, PieceBytes: 32 << 20, HeldChanges: 1 << 20, TableRows: 1 << 21}
}

// Node is one member of a cluster: the coordinator or a worker.
type Node struct {
	env     *scan.Env
	sizes   Sizes
	id      int
	workers int
	// lanes is how many tasks a worker is given at once.
	lanes int
	// sharers is how many tasks may use this node's budget at once.
	sharers int
	// Requests go to siblings in this process, or else over the link.
	siblings []*Node
	link     *link

	seeking  turn.Lock
	jobs     jobs
	lastID   atomic.Int64
	affinity sync.Map // shareKey -> the worker that took the share from its usual one

	// examiners has a worker's number for each lane that no survey is using.
	examiners     chan int
	openExaminers sync.Once
}

// NewCluster returns the coordinator of workers that are goroutines and share env.
// With encoded set, every request and reply still goes through the binary encoding.
func NewCluster(env *scan.Env, sizes Sizes, workers int, encoded bool) *Node {
	nodes := make([]*Node, workers+1)
	for id := range nodes {
		nodes[id] = &Node{env: env, sizes: sizes, id: id, workers: workers, lanes: 1, sharers: workers, seeking: make(turn.Lock, workers), siblings: nodes}
		if encoded {
			nodes[id] = NewNode(env, sizes, id, workers, func(to int, message []byte) {
				nodes[to].Receive(id, append([]byte(nil), message...))
			})
			nodes[id].sharers *= workers
		}
	}
	return nodes[coordinator]
}

// NewNode returns a node whose peers share no memory with it. Send must copy
// the message and deliver it, in order, to the other node's Receive.
func NewNode(env *scan.Env, sizes Sizes, id, workers int, send func(to int, message []byte)) *Node {
	// An instance has one thread, so a second task computes while the first waits for a read.
	n := &Node{env: env, sizes: sizes, id: id, workers: workers, lanes: 2, sharers: 2, seeking: turn.New()}
	n.link = newLink(send, n.serve)
	return n
}

// Receive takes ownership of a message from another node. It does not block.
func (n *Node) Receive(from int, message []byte) { n.link.receive(from, message) }

// call runs a request on a node. There is a reply even with an error, for what the task cost.
func (n *Node) call(ctx context.Context, to int, q *request) (*reply, error) {
	switch {
	case to == n.id:
		return n.serve(ctx, q)
	case n.link != nil:
		return n.link.call(ctx, to, q)
	}
	return n.siblings[to].serve(ctx, q)
}

func (n *Node) serve(ctx context.Context, q *request) (*reply, error) {
	t := n.newTask(q)
	err := pace.Guard(func() error { return t.run(ctx) })
	t.end()
	return &t.reply, err
}

func (t *task) run(ctx context.Context) (err error) {
	switch t.op {
	case opCount:
		return t.countRows(ctx)
	case opFetch:
		return t.fetch(ctx)
	case opTop:
		return t.top(ctx)
	case opSample:
		return t.sample(ctx)
	case opAggregate:
		return t.aggregate(ctx)
	case opHandOver:
		return t.handOver(ctx)
	case opMerge:
		return t.merge(ctx)
	case opFinish:
		return t.finish(ctx)
	case opKeep:
		return t.keep(ctx)
	case opReceive:
		return t.receive(ctx)
	case opLend:
		t.reply.batch, err = t.node.stored(ctx, t.input, t.splits[0], t.memory)
		return err
	case opRelease:
		t.node.jobs.release(t.job)
		return nil
	case opForget:
		t.node.forget(t.files)
		return nil
	case opExamine:
		t.reply.answer, t.reply.traffic, err = t.node.env.Examine(ctx, t.splits[0].file, t.question)
		return err
	}
	return errors.New("internal error: an unknown request")
}

// Forget drops what every node has cached of some files, each given by its id or
// its folder's prefix. It does not wait for workers.
func (n *Node) Forget(files []string) {
	n.forget(files)
	for worker := 1; n.link != nil && worker <= n.workers; worker++ {
		pace.Go(func() error {
			_, err := n.call(context.Background(), worker, &request{op: opForget, files: files})
			return err
		})
	}
}

func (n *Node) forget(files []string) {
	slices.Sort(files)
	gone := func(id string) bool {
		at, found := slices.BinarySearch(files, id)
		return found || at > 0 && strings.HasPrefix(id, files[at-1])
	}
	n.env.Budget.Forget(gone)
	n.affinity.Range(func(key, _ any) bool {
		if gone(key.(shareKey).file) {
			n.affinity.Delete(key)
		}
		return true
	})
}
