package delta

import "strings"

// A table keeps several small things for each of its files. Made in bulk,
// they cost the allocator and the collector far less, above all in WebAssembly.

// slab hands out values from arrays that grow, so that taking just one stays cheap.
type slab[T any] struct {
	spare []T
	size  int
}

func (s *slab[T]) next() *T {
	if len(s.spare) == 0 {
		s.size = min(2*s.size+1, 255)
		s.spare = make([]T, s.size)
	}
	value := &s.spare[0]
	s.spare = s.spare[1:]
	return value
}

// arena makes strings that share blocks of memory.
type arena struct{ block strings.Builder }

func (a *arena) string(data []byte) string {
	if a.block.Cap()-a.block.Len() < len(data) {
		size := max(min(2*a.block.Cap(), 64<<10), len(data))
		a.block.Reset()
		a.block.Grow(size)
	}
	a.block.Write(data)
	return a.block.String()[a.block.Len()-len(data):]
}
