package pco

import "fmt"

type deltaKind uint8

const (
	noDelta     deltaKind = iota
	consecutive           // differences of some order
	lookback              // the difference from an earlier latent, which a third variable names
	convolution           // the difference from a weighted sum of the latents just before
)

// delta is a chunk's delta coding. A page's header holds the first stateSize
// latents, or their differences, and its body that many fewer.
type delta struct {
	kind      deltaKind
	stateSize int
	secondary bool // the secondary variable is coded too

	window uint64 // the furthest lookback

	weights []int64
	bias    int64
	shift   uint
}

func (d *delta) read(r *bitReader, version byte) error {
	if version < 3 {
		if d.stateSize = int(r.read(3)); d.stateSize > 0 {
			d.kind = consecutive
		}
		return nil
	}
	switch d.kind = deltaKind(r.read(4)); d.kind {
	case noDelta:
	case consecutive:
		d.stateSize = int(r.read(3))
		d.secondary = r.read(1) == 1
		if d.stateSize == 0 {
			return errChunk
		}
	case lookback:
		d.window = 2 << r.read(5)
		d.stateSize = 1 << r.read(4)
		d.secondary = r.read(1) == 1
	case convolution:
		d.shift = uint(r.read(5))
		d.bias = int64(r.read(64) ^ 1<<63)
		d.stateSize = int(r.read(5)) + 1
		for range d.stateSize {
			d.weights = append(d.weights, int64(int32(r.read(32)^1<<31)))
		}
	default:
		return fmt.Errorf("delta coding %d of the Pco format is not supported", d.kind)
	}
	return nil
}

// undo turns a stream's first coded differences into n latents, which start at
// that row of the page. Differences are stored with half the range added.
func (d *delta) undo(s *stream, lookbacks *batch, row, coded, n int) bool {
	half := uint64(1) << (s.bits - 1)
	switch d.kind {
	case noDelta:
		return true
	case consecutive:
		for order := len(s.history) - 1; order >= 0; order-- {
			sum := s.history[order]
			for i, difference := range s.latents[:n] {
				s.latents[i] = sum
				sum += difference + half
			}
			s.history[order], half = sum, 0
		}
		return true
	case lookback:
		history := s.history
		for i, difference := range s.latents[:coded] {
			distance := lookbacks[i] & lowBits(32)
			if distance-1 >= d.window {
				return false
			}
			if distance <= uint64(len(history)) { // before the page, all is zero
				difference += history[len(history)-int(distance)]
			}
			history = append(history, difference+half)
		}
		s.history = history
	case convolution:
		history, mask := s.history, lowBits(s.bits)
		for _, difference := range s.latents[:coded] {
			sum := d.bias
			for i, before := range history[len(history)-len(d.weights):] {
				sum += d.weights[i] * int64(before)
			}
			history = append(history, (uint64(max(sum, 0)>>d.shift)+difference+half)&mask)
		}
		s.history = history
	}
	copy(s.latents[:n], s.history[row:])
	return true
}
