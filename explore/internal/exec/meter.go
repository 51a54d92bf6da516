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
	Tables  int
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
	mu    sync.Mutex
	cost  Cost
	files map[source.Object]*fileUse
	calls int
	since time.Time
}

type fileUse struct {
	described bool
	decoded   map[int]bool // by chunk
}

func newMeter(s Source) *meter {
	m := &meter{files: map[source.Object]*fileUse{}}
	m.addTotals(s)
	return m
}

func (m *meter) addTotals(s Source) {
	switch s := s.(type) {
	case *Query:
		m.addTotals(s.Source)
	case *Aggregate:
		m.addTotals(s.Input.Source)
	case *TableScan:
		m.cost.Tables++
		m.cost.FilesTotal += s.Snapshot.Unlisted
		for _, file := range s.Snapshot.Files {
			m.cost.FilesTotal++
			m.cost.ChunksTotal += len(file.ChunkRows)
			m.cost.BytesTotal += max(file.Size, 0)
		}
	}
}

func (m *meter) update(change func(*Cost)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.cost)
}

func (m *meter) addBytes(traffic source.Traffic) { m.update(func(c *Cost) { c.Add(traffic) }) }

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
	m.update(func(c *Cost) {
		if use := m.use(file); !use.described {
			use.described, c.ChunksTotal = true, c.ChunksTotal+chunks
		}
	})
}

func (m *meter) record(q *request, p *reply) {
	for _, last := range p.described {
		m.addChunks(q.splits[last.split].file, last.chunk+1)
	}
	m.update(func(c *Cost) {
		c.Add(p.traffic)
		for _, mark := range p.decoded {
			decoded := m.use(q.splits[mark.split].file).decoded
			if len(decoded) == 0 {
				c.FilesRead++
			}
			if !decoded[mark.chunk] {
				decoded[mark.chunk], c.ChunksRead = true, c.ChunksRead+1
			}
		}
	})
}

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
	if m.calls > 0 {
		cost.Elapsed += time.Since(m.since)
	}
	return cost
}
