package tablename

import "testing"

func TestFreeDropsExtensions(t *testing.T) {
	for source, want := range map[string]string{
		"orders.parquet": "orders", "events.jsonl.gz": "events", "a.b.CSV.ZST": "a.b", "log.gz": "log", "v1.2": "v1.2", ".gz": ".gz", "Taken.csv.gz": "Taken_2",
	} {
		if got := Free(source, []string{"taken"}, func(name string) string { return name }); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}
