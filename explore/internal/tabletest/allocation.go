package tabletest

import (
	"context"
	"runtime/metrics"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

// Within fails the test if work allocates more than so many bytes in all, freed ones too. No other test may be running.
func Within(t testing.TB, most int, work func()) {
	t.Helper()
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	work()
	metrics.Read(sample)
	if taken := sample[0].Value.Uint64() - before; taken > uint64(most) {
		t.Errorf("allocated %d bytes, want at most %d", taken, most)
	}
}

// Swollen is a store whose files all seem to have 2 GiB. Reading them fills in nothing.
type Swollen struct{ *testenv.Store }

func (Swollen) Size(context.Context, source.Object) (int64, error) { return 2 << 30, nil }

func (Swollen) Read(context.Context, source.Object, int64, []byte) <-chan error {
	done := make(chan error)
	close(done)
	return done
}
