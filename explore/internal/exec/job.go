package exec

import (
	"errors"
	"sync"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
)

// job is what a node holds for one stage: groups while they are merged, then rows.
type job struct {
	mu       sync.Mutex
	memory   *memory.Account
	groups   map[int]*groupTable
	parts    map[int]*vector.Batch
	released bool
}

var errClosed = errors.New("the result was closed")

// jobs needs no message to open a job: the first use does. Recent releases are
// remembered so that a message still on its way cannot open one again.
type jobs struct {
	mu       sync.Mutex
	open     map[int64]*job
	released [256]int64
	releases int
}

// lock returns the job with its mutex held.
func (js *jobs) lock(id int64, budget *memory.Budget) (*job, error) {
	j := js.get(id, budget)
	if j == nil {
		return nil, errClosed
	}
	j.mu.Lock()
	if j.released {
		j.mu.Unlock()
		return nil, errClosed
	}
	return j, nil
}

func (js *jobs) get(id int64, budget *memory.Budget) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if j := js.open[id]; j != nil {
		return j
	}
	for _, released := range &js.released {
		if released == id {
			return nil
		}
	}
	if js.open == nil {
		js.open = map[int64]*job{}
	}
	js.open[id] = &job{memory: budget.NewAccount(), groups: map[int]*groupTable{}, parts: map[int]*vector.Batch{}}
	return js.open[id]
}

func (js *jobs) release(id int64) {
	js.mu.Lock()
	j := js.open[id]
	delete(js.open, id)
	js.released[js.releases%len(js.released)] = id
	js.releases++
	js.mu.Unlock()
	if j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.released, j.groups, j.parts = true, nil, nil
		j.memory.Close()
	}
}

// store keeps rows on this node as a part of a job.
func (n *Node) store(id int64, index int, batch *vector.Batch) error {
	j, err := n.jobs.lock(id, n.env.Budget)
	if err != nil {
		return err
	}
	defer j.mu.Unlock()
	j.parts[index] = batch
	return j.memory.Reserve(batch.Memory())
}

func (n *Node) stored(id int64, index int) (*vector.Batch, error) {
	j, err := n.jobs.lock(id, n.env.Budget)
	if err != nil {
		return nil, err
	}
	defer j.mu.Unlock()
	if j.parts[index] == nil {
		return nil, errClosed
	}
	return j.parts[index], nil
}
