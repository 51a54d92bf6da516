package memory

// Tally reserves for something that grows in many small steps. One goroutine uses it.
type Tally struct {
	Account         *Account
	spent, reserved int64
}

// Spend comes before, or right after, each step.
func (t *Tally) Spend(bytes int) error {
	if t.spent += int64(bytes); t.spent <= t.reserved {
		return nil
	}
	more := max(t.spent-t.reserved, t.reserved/8, 4<<10)
	err := t.Account.Reserve(more)
	if err == nil {
		t.reserved += more
	}
	return err
}

// Reuse says that the next steps will fill the same buffers again.
func (t *Tally) Reuse() { t.spent = 0 }

func (t *Tally) Release() {
	t.Account.Release(t.reserved)
	t.spent, t.reserved = 0, 0
}
