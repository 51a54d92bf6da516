package explore_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/delta"
	"lakeglass/explore/table/folder"
)

func TestPlainFilesInsideADeltaTableGetANotice(t *testing.T) {
	base := t.TempDir()
	for _, name := range []string{"orders/day=1/a.parquet", "orders/_delta_log/00000000000000000000.json", "other/a.parquet"} {
		path := filepath.Join(base, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, labFile(t, []record{{Key: 1}}), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for location, inside := range map[string]bool{"orders/day=1": true, "orders/*/*.parquet": true, "orders/day=1/a.parquet": true, "other": false} {
		l := &lab{t: t, Session: explore.NewSession(explore.Options{}, disk.New(), parquet.New(), delta.New(), folder.New())}
		t.Cleanup(l.Close)
		if _, err := l.Open(t.Context(), "t", filepath.Join(base, location)); err != nil {
			t.Fatal(err)
		}
		notices := strings.Join(l.result("SELECT count(*) FROM t").Notices(), " ")
		if strings.Contains(notices, "inside the delta table orders") != inside {
			t.Errorf("%s: got the notices %q", location, notices)
		}
	}
}
