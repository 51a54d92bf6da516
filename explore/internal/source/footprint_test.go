package source

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestRangesAgreeWithFlags(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() ByteRange {
		start := random.Int64N(180)
		return ByteRange{start, start + random.Int64N(20)}
	}
	for range 200 {
		var set Ranges
		var flags [200]int64
		for range 20 {
			added, asked, want := pick(), pick(), int64(0)
			set.Add(added)
			for at := added.Start; at < added.End; at++ {
				flags[at] = 1
			}
			for _, flag := range flags[asked.Start:asked.End] {
				want += flag
			}
			if got := set.Within(asked); got != want {
				t.Fatalf("%v has %d in %v, want %d", set, got, asked, want)
			}
		}
	}
}

func TestFootprintsMergeAndSurviveAsText(t *testing.T) {
	a, b := Object{Location: "a"}, Object{Location: "a", Version: "2"}
	var all, task Footprint
	all.Record(a, Ranges{{4, 10}}, []Need{{0, Path{"x"}}})
	task.Record(b, nil, []Need{{7, Path{"s", "y"}}})
	task.Record(a, Ranges{{8, 12}, {1 << 40, 1<<40 + 1}}, []Need{{3, Path{"x"}}, {0, Path{"x"}}})
	all.Merge(&task)
	parsed, err := ParseFootprint(all.Text())
	if err != nil {
		t.Fatal(err)
	}
	for object, want := range map[Object][]any{
		a:               {Ranges{{4, 12}, {1 << 40, 1<<40 + 1}}, []Need{{0, Path{"x"}}, {3, Path{"x"}}}},
		b:               {Ranges(nil), []Need{{7, Path{"s", "y"}}}},
		{Location: "c"}: {Ranges(nil), []Need(nil)},
	} {
		if bytes, needs := parsed.Of(object); !reflect.DeepEqual([]any{bytes, needs}, want) {
			t.Errorf("%v: got %v and %v, want %v", object, bytes, needs, want)
		}
	}
}
