package scan

import (
	"context"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// encodedTests is the state of conditions that a format evaluates on its encodings.
type encodedTests struct {
	// settled has the conditions that were tested, for the current block, along with an earlier one.
	settled []*Condition
	marks   vector.Bitmap
	passed  []int32
}

// cheapDecoder returns the slot's decoder if its last block was not worth caching.
func (s *slot) cheapDecoder() source.EncodedDecoder {
	if decoder, ok := s.decoder.(source.EncodedDecoder); ok && decoder.Cheap() {
		return decoder
	}
	return nil
}

// testEncoded narrows Passed without decoding, if the format can. It takes in the later
// conditions that bound the same column. A chunk's first block is always decoded, which opens the decoder.
func (s *Scanner) testEncoded(ctx context.Context, c *Condition, later []*Condition) (bool, error) {
	if c.test == nil || s.file == nil || !s.file.env.Shortcuts {
		return false, nil
	}
	slot := s.slots[c.columns[0]]
	if slot == nil || slot.block != nil || slot.cheapDecoder() == nil || !slot.binding.plain() || slot.binding.convert != nil {
		return false, nil
	}
	e, test := &s.encoded, *c.test
	settled := e.settled
	for _, other := range later {
		if other.test != nil && other.columns[0] == c.columns[0] && test.Narrow(other.test) {
			settled = append(settled, other)
		}
	}
	e.marks = vector.Resized(e.marks, (s.spanRows()+63)/64)
	if marked, err := slot.cheapDecoder().Mark(ctx, s.Span, &test, e.marks); !marked || err != nil {
		return false, s.file.fail(err)
	}
	e.settled = settled
	slot.decodedRows += s.Span.End - s.Span.Start
	if s.Passed != nil {
		s.Passed = kernel.KeepValid(s.Passed, e.marks)
	} else {
		e.passed = vector.Resized(e.passed, s.spanRows())
		s.Passed = kernel.SelectBits(e.passed, e.marks)
	}
	return true, nil
}
