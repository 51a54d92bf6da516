package parquet

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

type slowStore struct{ *testenv.Store }

func (slowStore) RequestCost() int64 { return 1 << 20 }

func TestIndexesAreReadInWindows(t *testing.T) {
	const size = 64*indexWindow + 1000
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	budget := memory.NewBudget(64<<20, 1<<20)
	r := &source.Reader{
		Store: slowStore{&testenv.Store{Files: map[string][]byte{"f": data}}}, Object: source.Object{Location: "f"},
		Size: size, Memory: budget.NewAccount(), Cache: budget.Cache(1),
	}
	for _, c := range []struct{ offset, length, cost int64 }{
		{indexWindow + 7, 50, indexWindow}, {2*indexWindow - 50, 50, 0}, {2*indexWindow - 50, 51, 51}, {size - 10, 10, 1000}, {size - 1000, 1, 0},
	} {
		before := r.Traffic().Read
		must(t, readIndex(t.Context(), r, extent{offset: c.offset, length: c.length}, func(got []byte) error {
			if cost := r.Traffic().Read - before; !bytes.Equal(got, data[c.offset:][:c.length]) || cost != c.cost {
				t.Errorf("%d bytes at %d are %x, and cost %d", c.length, c.offset, got, cost)
			}
			return nil
		}))
	}
	wantError(t, readIndex(t.Context(), r, extent{offset: size - 10, length: 11}, nil), "damaged")
}
