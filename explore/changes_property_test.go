package explore_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomLedger has few different values, so that rows come back to earlier ones. Unless its keys are unique, whole rows repeat.
func randomLedger(t *testing.T, d dice, unique bool) *ledger {
	l := newLedger(t)
	l.tracked, l.feed, l.adjacent = d.oneIn(3), d.oneIn(2), d.oneIn(2)
	change := func(r *record) {
		r.Amount = anyOf(d, r.Amount, r.Amount, nil, new(0.0), new(math.NaN()), new(-math.NaN()), new(1.5))
		r.Status = anyOf(d, r.Status, "open", "paid")
	}
	fresh := func(most int) (rows []record) {
		for _, key := range d.Perm(60)[:1+d.IntN(most)] {
			row := record{Key: int64(key), Status: "open"}
			if change(&row); !unique {
				row.Key %= 4
			} else if slices.ContainsFunc(l.rowsAt(len(l.versions)-1), func(r record) bool { return r.Key == row.Key }) {
				continue
			}
			rows = append(rows, row)
		}
		return rows
	}
	l.insert(fresh(50)...)
	for range 9 {
		rarity := 1 + d.IntN(8)
		edit := func(r *record) string {
			if !d.oneIn(rarity) {
				return ""
			}
			change(r)
			return anyOf(d, "update", "update", "update", "delete")
		}
		switch d.IntN(7) {
		case 0:
			l.compact()
		case 1:
			l.restore(d.IntN(len(l.versions)))
		case 2:
			l.insert(fresh(20)...)
		case 3:
			l.merge(fresh(8), d.oneIn(2), edit)
		default:
			l.merge(nil, d.oneIn(2), edit)
		}
	}
	return l
}

// difference compares two whole versions. Rows with equal identities are one row, and it changed if its content did.
func (l *ledger) difference(from, to int, identity, content func(record) string) (changes []string) {
	before, after := map[string]record{}, map[string]record{}
	for version, rows := range map[int]map[string]record{from: before, to: after} {
		copies := map[string]int{}
		for _, row := range l.rowsAt(version) {
			copies[identity(row)]++
			rows[fmt.Sprint(identity(row), "#", copies[identity(row)])] = row
		}
	}
	for id, row := range before {
		if next, stays := after[id]; !stays {
			changes = append(changes, "delete "+row.values())
		} else if content(row) != content(next) {
			changes = append(changes, "update "+row.values()+" to "+next.values())
		}
		delete(after, id)
	}
	for _, row := range after {
		changes = append(changes, "insert "+row.values())
	}
	return changes
}

// changesOf joins the images of each update, and checks what is said of them.
func changesOf(session *lab, query string) (changes []string) {
	t := session.t
	t.Helper()
	text, _, err := session.try("SELECT _metadata.update_id, _metadata.changed_columns, _change_type, key, amount, status FROM " + query + readingOrder)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	var previous []string
	for line := range strings.Lines(text) {
		row := strings.Fields(line)
		if previous == nil || row[0] != previous[0] {
			changes, previous = append(changes, strings.Join(row[2:], " ")), row
			continue
		}
		var differing []string
		for i, field := range ledgerSchema {
			if row[3+i] != previous[3+i] {
				differing = append(differing, `"`+field.Name+`"`)
			}
		}
		if want := "[" + strings.Join(differing, ",") + "]"; row[1] != want || previous[1] != want || previous[2] != "update_preimage" || row[2] != "update_postimage" {
			t.Errorf("%s: %v and %v are no update of %s", query, previous, row, want)
		}
		changes[len(changes)-1] = "update " + strings.Join(previous[3:], " ") + " to " + strings.Join(row[3:], " ")
	}
	return changes
}

// tally is how many copies of each row some changes add.
func tally(changes []string) (rows map[string]int, images int) {
	rows = map[string]int{}
	for _, change := range changes {
		kind, values, _ := strings.Cut(change, " ")
		before, after, paired := strings.Cut(values, " to ")
		switch images++; {
		case paired:
			rows[before], images = rows[before]-1, images+1
			rows[after]++
		case kind == "delete" || kind == "update_preimage":
			rows[values]--
		default:
			rows[values]++
		}
	}
	maps.DeleteFunc(rows, func(_ string, copies int) bool { return copies == 0 })
	return rows, images
}

func isIdle(change string) bool {
	before, after, paired := strings.Cut(strings.TrimPrefix(change, "update "), " to ")
	return paired && before == after
}

// TestChangesAreTheDifference checks the changes of random histories against a comparison of whole versions.
func TestChangesAreTheDifference(t *testing.T) {
	for seed := range 3 * *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(uint64(seed), 3))}
			unique := !d.oneIn(4)
			l := randomLedger(t, d, unique)
			var sessions []*lab
			for _, s := range setups {
				sessions = append(sessions, l.open(s))
			}
			for range 5 {
				from := d.IntN(len(l.versions))
				c := changesCheck{l, sessions, from, from + d.IntN(len(l.versions)-from), !d.oneIn(3), unique}
				if c.check(""); unique {
					c.check(", key = 'key'")
				}
			}
		})
	}
}

type changesCheck struct {
	*ledger
	sessions    []*lab
	from, to    int
	net, unique bool
}

func (c changesCheck) check(key string) {
	identity, content := record.values, record.values
	if key != "" {
		identity = func(r record) string { return fmt.Sprint(r.Key) }
	} else if c.tracked {
		identity, content = func(r record) string { return fmt.Sprint(r.Serial) }, func(r record) string { return fmt.Sprint(r.Version) }
	}
	mode, want := "netChanges", c.difference(c.from-1, c.to, identity, content)
	if !c.net {
		mode, want = "dropCarryovers", nil
		for version := c.from; version <= c.to; version++ {
			want = append(want, c.difference(version-1, version, identity, content)...)
		}
	}
	query := fmt.Sprintf("t CHANGES FROM VERSION %d TO VERSION %d WITH (deduplicationMode = '%s', computeUpdates = true%s)", c.from, c.to, mode, key)
	got := changesOf(c.sessions[0], query)
	for i, session := range c.sessions[1:] {
		if err := difference(changesOf(session, query), got); err != nil {
			c.t.Errorf("%s: %s: %v", setups[1+i].name, query, err)
		}
		ofOne := slices.DeleteFunc(slices.Clone(got), func(change string) bool { return strings.Fields(change)[1] != "2" })
		if err := difference(changesOf(session, query+" WHERE key = 2"), ofOne); err != nil {
			c.t.Errorf("%s: %s, filtered: %v", setups[1+i].name, query, err)
		}
	}
	if stated := c.feed && (key != "" || !c.tracked); stated && key == "" {
		c.checkStated(query, got, want)
		return
	} else if stated && !c.net {
		got = slices.DeleteFunc(got, isIdle)
	}
	if err := difference(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))); err != nil {
		c.t.Errorf("%s: %v", query, err)
	}
}

// checkStated allows any of a feed's images to stay unpaired, but none to be paired wrongly.
func (c changesCheck) checkStated(query string, got, want []string) {
	gotRows, gotImages := tally(got)
	wantRows, wantImages := tally(want)
	if !maps.Equal(gotRows, wantRows) || c.net && gotImages != wantImages {
		c.t.Errorf("%s: got %v, want the effect of %v", query, got, want)
	}
	for _, change := range got {
		if words := strings.Fields(change); words[0] == "update" && c.unique && words[1] != words[5] {
			c.t.Errorf("%s: %s pairs two different rows", query, change)
		}
	}
	count := func(kind string) int {
		return len(slices.DeleteFunc(slices.Clone(got), func(change string) bool { return !strings.HasPrefix(change, kind) }))
	}
	if before, after := count("update_preimage"), count("update_postimage"); before != after || c.adjacent && before > 0 {
		c.t.Errorf("%s: %d pre-images and %d post-images have no partner", query, before, after)
	}
}
