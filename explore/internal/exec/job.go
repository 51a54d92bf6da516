package exec

import (
	"errors"
	"slices"
	"sync"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scratch"
)

// job is what a node holds for one stage: groups while they are merged, rows, or a join's table.
type job struct {
	node   *Node
	mu     sync.Mutex
	memory *memory.Account
	groups map[int]*groupTable
	// overflow has, by partition, the parts of groups that were spilled rather than merged.
	overflow map[int][]part
	parts    []storedPart
	table    *joinTable
	released bool
	// parked is guarded by the mutex of the node's jobs, since a task may not wait for a merge.
	parked []*grouper

	file     scratch.File
	fileSize int64
	// noFile is set once making one has failed.
	noFile bool
}

// ErrClosed is the answer of a cursor that was closed.
var ErrClosed = errors.New("the result was closed")

// jobs needs no message to open a job: the first use does. Recent releases are
// remembered so that a message still on its way cannot open one again.
type jobs struct {
	mu       sync.Mutex
	open     map[int64]*job
	released [256]int64
	releases int
}

// lockJob returns the job with its mutex held.
func (n *Node) lockJob(id int64) (*job, error) {
	j := n.jobs.get(id, n)
	if j == nil {
		return nil, ErrClosed
	}
	j.mu.Lock()
	if j.released {
		j.mu.Unlock()
		return nil, ErrClosed
	}
	return j, nil
}

func (js *jobs) get(id int64, node *Node) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if j := js.open[id]; j != nil {
		return j
	}
	if slices.Contains(js.released[:], id) {
		return nil
	}
	if js.open == nil {
		js.open = map[int64]*job{}
	}
	js.open[id] = &job{node: node, memory: node.env.Budget.NewAccount(), groups: map[int]*groupTable{}, overflow: map[int][]part{}}
	return js.open[id]
}

func (js *jobs) release(id int64) {
	js.mu.Lock()
	j := js.open[id]
	delete(js.open, id)
	js.released[js.releases%len(js.released)] = id
	js.releases++
	js.mu.Unlock()
	if j == nil {
		return
	}
	for _, g := range j.parked {
		g.memory.Close()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.released, j.groups, j.parts, j.table = true, nil, nil, nil
	j.memory.Close()
	if j.file != nil {
		_ = j.file.Close() // nothing in it is wanted
	}
}
