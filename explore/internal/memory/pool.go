package memory

import "math/bits"

// pool keeps idle buffers by capacity, so that a scan makes no garbage.
type pool struct {
	idle        map[int][][]byte
	size, limit int64
}

// shrink drops idle buffers of any size until at most limit bytes are left.
func (p *pool) shrink(limit int64) {
	if p.size <= limit {
		return
	}
	for capacity, idle := range p.idle {
		for ; len(idle) > 0 && p.size > limit; idle = idle[:len(idle)-1] {
			idle[len(idle)-1] = nil
			p.size -= int64(capacity)
		}
		if p.idle[capacity] = idle; len(idle) == 0 {
			delete(p.idle, capacity)
		}
	}
}

// Slack is how many bytes of capacity a borrowed buffer has past its length,
// so that word-wise kernels may overrun the end.
const Slack = 64

// capacityFor rounds up to one of two sizes between each power of two and the next.
func capacityFor(size int) int {
	if size > 16<<20 {
		return size + Slack
	}
	step := 1 << (bits.Len(uint(max(size, 4096))) - 2)
	return (max(size, 1)+step-1)&-step + Slack
}

// Borrow reserves and returns a buffer of size bytes with any content.
func (a *Account) Borrow(size int) ([]byte, error) {
	capacity := capacityFor(size)
	buffer, err := a.takeIdle(capacity)
	if err != nil {
		return nil, err
	}
	if buffer == nil {
		buffer = make([]byte, capacity)
	}
	return buffer[:size], nil
}

func (a *Account) takeIdle(capacity int) (buffer []byte, err error) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	p := &a.budget.pool
	if idle := p.idle[capacity]; len(idle) > 0 {
		last := len(idle) - 1
		buffer, idle[last] = idle[last], nil
		p.idle[capacity] = idle[:last]
		p.size -= int64(capacity)
	}
	return buffer, a.reserve(int64(capacity))
}

// Return gives back what Borrow returned. A nil buffer is ignored.
func (a *Account) Return(buffer []byte) {
	if buffer == nil {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	capacity, p := int64(cap(buffer)), &a.budget.pool
	a.release(capacity)
	if capacity > p.limit/2 {
		return
	}
	p.shrink(p.limit - capacity)
	if p.idle == nil {
		p.idle = map[int][][]byte{}
	}
	p.idle[cap(buffer)] = append(p.idle[cap(buffer)], buffer)
	p.size += capacity
}
