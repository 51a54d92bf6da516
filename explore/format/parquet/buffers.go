package parquet

import (
	"math"
	"unsafe"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/vector"
)

// buffers grows slices within the memory budget. Every size that comes from a
// file goes through it before anything is allocated.
type buffers struct {
	account *memory.Account
	// pooled buffers are reused after release, so nothing may keep them.
	pooled   bool
	borrowed [][]byte
	reserved int64
}

func (b *buffers) reserve(size int64) error {
	err := b.account.Reserve(size)
	if err == nil {
		b.reserved += size
	}
	return err
}

// grow makes room for more bytes after the length of *s.
func (b *buffers) grow(s *[]byte, more int) error {
	if more <= cap(*s)-len(*s) {
		return nil
	}
	return b.move(s, more)
}

func (b *buffers) move(s *[]byte, more int) error {
	const largest = math.MaxInt32 - memory.Slack // offsets are 32 bits
	old := *s
	if more > largest-len(old) {
		return vector.ErrTooLarge
	}
	size := min(max(len(old)+more, 2*len(old)), largest)
	if !b.pooled {
		if err := b.reserve(int64(size)); err != nil {
			return err
		}
		*s = append(make([]byte, 0, size), old...)
		return nil
	}
	larger, err := b.account.Borrow(size)
	if err != nil {
		return err
	}
	*s = larger[:copy(larger, old)]
	for i, held := range b.borrowed {
		if unsafe.SliceData(held) == unsafe.SliceData(old) {
			b.account.Return(held)
			b.borrowed[i] = larger
			return nil
		}
	}
	b.borrowed = append(b.borrowed, larger)
	return nil
}

// extend lengthens *s and returns the new part, which has any content.
func (b *buffers) extend(s *[]byte, more int) ([]byte, error) {
	if err := b.grow(s, more); err != nil {
		return nil, err
	}
	at := len(*s)
	*s = (*s)[:at+more]
	return (*s)[at:], nil
}

// resize gives *s a new length and any content.
func (b *buffers) resize(s *[]byte, size int) ([]byte, error) {
	*s = (*s)[:0]
	return b.extend(s, size)
}

func (b *buffers) growInts(s *[]int32, more int) error {
	if more <= cap(*s)-len(*s) {
		return nil
	}
	raw := vector.BytesOf(*s)
	if err := b.move(&raw, 4*more); err != nil {
		return err
	}
	*s = vector.View[int32](raw[:cap(raw)])[:len(*s)]
	return nil
}

func (b *buffers) extendInts(s *[]int32, more int) ([]int32, error) {
	if err := b.growInts(s, more); err != nil {
		return nil, err
	}
	at := len(*s)
	*s = (*s)[:at+more]
	return (*s)[at:], nil
}

func (b *buffers) resizeInts(s *[]int32, n int) ([]int32, error) {
	*s = (*s)[:0]
	return b.extendInts(s, n)
}

func (b *buffers) release() {
	for _, held := range b.borrowed {
		b.account.Return(held)
	}
	b.account.Release(b.reserved)
	b.borrowed, b.reserved = nil, 0
}
