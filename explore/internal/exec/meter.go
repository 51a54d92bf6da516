package exec

import (
	"sync"
	"time"

	"lakeglass/explore/internal/source"
)

// Cost is what a cursor has taken so far.
type Cost struct {
	source.Traffic
	BytesTotal int64
	// A file or chunk counts as read once its data was needed, from the store or from the cache.
	FilesRead, FilesTotal int
	// The total leaves out the files whose footers have not been read.
	ChunksRead, ChunksTotal int
	// Tables is the number of tables scanned.
	Tables int
	// Spilled is the bytes written to temporary storage.
	Spilled int64
	Elapsed time.Duration
	// Progress is how far the latest pass has come, from 0 to 1.
	Progress float64
}

type chunkID struct {
	file  *source.DataFile
	chunk int
}

// meter adds up the cost of a cursor and of the stages below it.
type meter struct {
	*totals
	// Each scan has a meter of its own, since two may read the same file.
	scan  *TableScan
	files map[source.Object]*fileUse
}

type totals struct {
	mu    sync.Mutex
	cost  Cost
	steps map[Source]*Step
	// These have locks of their own.
	footprint source.Footprint
	checks    checks
	// root is the cursor's own query. Only its preparation touches shared.
	root   Source
	shared map[*Shared]*relation
	// relations are those that are open. A panic can leave some behind, which go when the cursor is closed.
	relations map[*relation]struct{}
	// A scan may run several times, as in a recursion.
	scans map[*TableScan]*meter
	calls int
	since time.Time
}

type fileUse struct {
	described bool
	decoded   map[int]bool // by chunk
}

func newMeter(s Source) *meter {
	all := &totals{steps: map[Source]*Step{}, root: s, shared: map[*Shared]*relation{}, relations: map[*relation]struct{}{}, scans: map[*TableScan]*meter{}}
	m := &meter{totals: all, files: map[source.Object]*fileUse{}}
	m.addTotals(s)
	return m
}

func (m *meter) forScan(s *TableScan) *meter {
	if m.scan != nil {
		return m
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scans[s] == nil {
		m.scans[s] = &meter{m.totals, s, map[source.Object]*fileUse{}}
	}
	return m.scans[s]
}

func (m *meter) addTotals(s Source) {
	if m.steps[s] != nil {
		return
	}
	step := m.stepOf(s)
	for _, input := range Inputs(s) {
		m.addTotals(input.Source)
	}
	table, ok := s.(*TableScan)
	if !ok {
		return
	}
	step.FilesTotal = table.Snapshot.Unlisted + len(table.Snapshot.Files)
	for _, file := range table.Snapshot.Files {
		step.ChunksTotal += len(file.ChunkRows)
	}
	m.cost.Tables++
	m.cost.Add(table.Surveyed)
	m.cost.FilesTotal += step.FilesTotal
	m.cost.ChunksTotal += step.ChunksTotal
	m.cost.BytesTotal += table.Snapshot.Bytes()
}

func (m *meter) update(change func(*Cost)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.cost)
}

// updateScan changes the total and the scan's own part of it.
func (m *meter) updateScan(change func(*Cost, *Step)) {
	m.update(func(c *Cost) {
		step := &Step{}
		if m.scan != nil {
			step = m.stepOf(m.scan)
		}
		change(c, step)
	})
}

func (m *meter) addBytes(traffic source.Traffic) {
	m.updateScan(func(c *Cost, step *Step) {
		c.Add(traffic)
		step.Read += traffic.Read
	})
}

func (m *meter) setProgress(done, total int) {
	m.update(func(c *Cost) { c.Progress = float64(done) / float64(max(total, 1)) })
}

func (m *meter) use(file *source.DataFile) *fileUse {
	if m.files[file.Object] == nil {
		m.files[file.Object] = &fileUse{described: file.ChunkRows != nil, decoded: map[int]bool{}}
	}
	return m.files[file.Object]
}

func (m *meter) addChunks(file *source.DataFile, chunks int) {
	m.updateScan(func(c *Cost, step *Step) {
		if use := m.use(file); !use.described {
			use.described, c.ChunksTotal, step.ChunksTotal = true, c.ChunksTotal+chunks, step.ChunksTotal+chunks
		}
	})
}

func (m *meter) record(q *request, p *reply) {
	for _, last := range p.described {
		m.addChunks(q.splits[last.split].file, last.chunk+1)
	}
	m.addBytes(p.traffic)
	m.footprint.Merge(p.footprint)
	m.updateScan(func(c *Cost, step *Step) {
		for _, mark := range p.decoded {
			decoded := m.use(q.splits[mark.split].file).decoded
			if len(decoded) == 0 {
				c.FilesRead++
				step.FilesRead++
			}
			if !decoded[mark.chunk] {
				decoded[mark.chunk], c.ChunksRead, step.ChunksRead = true, c.ChunksRead+1, step.ChunksRead+1
			}
		}
	})
}

// Footprint is where in its files the cursor has read. It grows as the cursor works.
func (c *Cursor) Footprint() *source.Footprint { return &c.meter.footprint }

// busy runs the clock until the returned function is called. Overlapping calls count once.
func (m *meter) busy() func() {
	m.update(func(*Cost) {
		if m.calls++; m.calls == 1 {
			m.since = time.Now()
		}
	})
	return func() {
		m.update(func(c *Cost) {
			if m.calls--; m.calls == 0 {
				c.Elapsed += time.Since(m.since)
			}
		})
	}
}

func (m *meter) read() Cost {
	m.mu.Lock()
	defer m.mu.Unlock()
	cost := m.cost
	for _, step := range m.steps {
		cost.Spilled += step.Spilled
	}
	if m.calls > 0 {
		cost.Elapsed += time.Since(m.since)
	}
	return cost
}
