package reloop

import (
	"errors"
	"runtime"
	"slices"
	"testing"
)

// These check nothing of this package natively. As WebAssembly they run in a module that it has rewritten.

// pause unwinds the stack, so that its callers have to resume.
func pause() { runtime.Gosched() }

func TestGoroutinesResumeInsideNestedLoops(t *testing.T) {
	var visits []int
outer:
	for i := range 4 {
		pause()
		for j := range 4 {
			for k := 0; k < 3; k++ {
				if k == j {
					pause()
					continue
				} else if i+j+k == 5 {
					continue outer
				} else if i == 3 {
					break outer
				}
				visits = append(visits, 100*i+10*j+k)
			}
			pause()
		}
	}
	want := []int{1, 2, 10, 12, 20, 21, 30, 31, 101, 102, 110, 112, 120, 121, 130, 201, 202, 210}
	if !slices.Equal(visits, want) {
		t.Fatalf("got %v, want %v", visits, want)
	}
}

//go:noinline
func tangled(start int, step func()) (trail string) {
	left := 5
	switch start {
	case 1:
		goto second
	case 2:
		goto third
	}
first:
	trail += "a"
	step()
second:
	trail += "b"
	if left--; left%2 == 0 {
		goto first
	}
third:
	trail += "c"
	if step(); left > 0 {
		goto second
	}
	return trail
}

func TestGotoEntersALoopInItsMiddle(t *testing.T) {
	for start, want := range []string{"ababcbabcbabc", "babcbabcbabc", "cbabcbabcbabc"} {
		if got := tangled(start, pause); got != want {
			t.Errorf("from %d: got %s, want %s", start, got, want)
		}
	}
}

func sumUntilFault(values []*int, count int) (sum int, fault error) {
	defer func() { fault, _ = recover().(error) }()
	for i := range count {
		sum += *values[i]
	}
	return sum, nil
}

func TestAPanicInALoopIsRecovered(t *testing.T) {
	two := 2
	for _, values := range [][]*int{{&two, &two, nil}, {&two, &two}} {
		sum, fault := sumUntilFault(values, 3)
		if _, ok := errors.AsType[runtime.Error](fault); !ok || sum != 4 {
			t.Errorf("got %d and %v, want 4 and a runtime error", sum, fault)
		}
	}
}

func deepSum(depth int) (sum int) {
	for i := range 3 {
		if i == 1 && depth > 0 {
			sum += deepSum(depth - 1)
		}
		sum += i
	}
	return sum
}

func TestTheStackGrowsInsideALoop(t *testing.T) {
	sums := make(chan int)
	go func() { sums <- deepSum(2999) }()
	if sum := <-sums; sum != 9000 {
		t.Fatalf("got %d, want 9000", sum)
	}
}
