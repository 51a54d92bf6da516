package explore_test

import (
	"os"
	"path/filepath"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/testenv"
	"lakeglass/internal/connectors"
)

func fixtureOf(t *testing.T, format, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("format", format, "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// labOfAll opens the file or folder called "t" with every connector.
func labOfAll(t *testing.T, options explore.Options, files map[string][]byte) (l *lab, err error) {
	store := &testenv.Store{Files: files}
	l = &lab{t: t, store: store, Session: explore.NewTestSession(options, explore.Knobs{Wire: true}, connectors.With(store)...)}
	t.Cleanup(l.Close)
	l.table, err = l.Open(t.Context(), "t", "t")
	return l, err
}

// eachWay opens a file whose name tells nothing, with and without shortcuts.
func eachWay(t *testing.T, data []byte, check func(l *lab)) {
	t.Helper()
	for _, options := range []explore.Options{{Workers: 3}, {Workers: 1, NoPushdown: true}} {
		l, err := labOfAll(t, options, map[string][]byte{"t": data})
		if err != nil {
			t.Fatal(err)
		}
		check(l)
	}
}

// failureOf reads the whole of a file, in little memory.
func failureOf(t *testing.T, data []byte) error {
	l, err := labOfAll(t, explore.Options{Workers: 1, Memory: 64 << 20}, map[string][]byte{"t": data})
	if err == nil {
		_, _, err = queryText(t.Context(), l.Session, "SELECT * FROM t")
	}
	l.Close()
	return err
}
