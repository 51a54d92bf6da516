package memory

import (
	"errors"
	"testing"
)

const megabyte = 1 << 20

func block(n int64) Key { return Key{File: "f", Start: n} }

func TestCacheGivesWayToWork(t *testing.T) {
	budget := NewBudget(10*megabyte, 8*megabyte)
	cache, account := budget.Cache(1), budget.NewAccount()
	for n := range int64(6) {
		cache.Put(block(n), n, megabyte)
	}
	cache.Get(block(0))
	if err := account.Reserve(7 * megabyte); err != nil {
		t.Fatal(err)
	}
	for n := range int64(6) {
		if kept, want := cache.Get(block(n)) != nil, n == 0 || n == 5; kept != want {
			t.Errorf("block %d kept: %v, want %v", n, kept, want)
		}
	}
	if _, ok := errors.AsType[*ExceededError](account.Reserve(4 * megabyte)); !ok {
		t.Error("reserved more than the budget")
	}
	if account.Close(); budget.Reserved() != 0 {
		t.Errorf("%d bytes are still reserved", budget.Reserved())
	}
}

func TestARepeatedScanLargerThanTheCacheStillHits(t *testing.T) {
	budget, hits := NewBudget(100*megabyte, 5*megabyte), 0
	for pass := range int64(2) {
		for n := range int64(20) {
			if cache := budget.Cache(pass); cache.Get(block(n)) != nil {
				hits++
			} else {
				cache.Put(block(n), n, megabyte)
			}
		}
	}
	if hits != 4 {
		t.Errorf("%d hits, want the 4 blocks that fit", hits)
	}
	if !budget.Cache(2).Put(block(99), 99, megabyte) {
		t.Error("a later pass could not replace anything")
	}
}

func TestBuffersAreReusedAndCounted(t *testing.T) {
	budget := NewBudget(64*megabyte, 0)
	account := budget.NewAccount()
	for _, size := range []int{0, 1, 4097, megabyte, megabyte + 1} {
		first, err := account.Borrow(size)
		if err != nil || len(first) != size || cap(first) < size+Slack || budget.Reserved() != int64(cap(first)) {
			t.Fatalf("borrowed %d of %d for %d: %v", len(first), cap(first), size, err)
		}
		account.Return(first)
		second, _ := account.Borrow(size)
		if &first[:1][0] != &second[:1][0] {
			t.Errorf("a buffer of %d was not reused", size)
		}
		account.Return(second)
	}
	if _, err := account.Borrow(1 << 30); err == nil || budget.Reserved() != 0 {
		t.Errorf("borrowing past the budget: %v, %d reserved", err, budget.Reserved())
	}
}
