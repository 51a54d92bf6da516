package tabletest

import (
	"context"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

// Within fails the test if work allocates more than so many bytes in all, freed ones too. No other test may be running.
func Within(t testing.TB, most int, work func()) {
	t.Helper()
	if taken := testenv.Allocated(work); taken > int64(most) {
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
