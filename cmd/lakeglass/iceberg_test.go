package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lakeglass/internal/icebergtest"
)

// enterIceberg makes a copy of the orders that has the metadata files up to one, and returns a function that adds more.
func enterIceberg(t *testing.T, upTo int) (o icebergtest.Orders, advance func(upTo int)) {
	o = icebergtest.ReadOrders(t)
	t.Chdir(t.TempDir())
	if err := os.CopyFS("orders", os.DirFS(o.Folder)); err != nil {
		t.Fatal(err)
	}
	move := func(from, to string, n int) {
		name := fmt.Sprintf("v%d.metadata.json", n)
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			t.Fatal(err)
		}
	}
	for n := upTo + 1; n <= icebergtest.LastFile; n++ {
		move("orders/metadata", ".", n)
	}
	return o, func(last int) {
		for ; upTo < last; upTo++ {
			move(".", "orders/metadata", upTo+1)
		}
	}
}

// untimed drops the last column of CSV.
func untimed(got outcome) outcome {
	var lines strings.Builder
	for line := range strings.Lines(got.stdout) {
		lines.WriteString(line[:strings.LastIndex(line, ",")] + "\n")
	}
	got.stdout = lines.String()
	return got
}

const icebergHeader = "id,status,_change_type,_commit_version\n"

func updateOfA(from, to, version string) string {
	return "A," + from + ",update_preimage," + version + "\nA," + to + ",update_postimage," + version + "\n"
}

func runLine(t *testing.T, line string) outcome {
	return lakeglass(t.Context(), strings.Fields(line)...)
}

func TestIcebergChangesComeInSnapshotOrder(t *testing.T) {
	o, _ := enterIceberg(t, icebergtest.LastFile)
	insertC, refund := "C,pending,insert,"+o.Inserted+"\n", updateOfA("paid", "refunded", o.Refunded)
	for flags, want := range map[string]string{
		"--from " + o.Paid:                    updateOfA("pending", "paid", o.Paid) + insertC + refund,
		"--after settled":                     insertC + refund,
		"--after settled --to audit":          insertC + "X,held,insert," + o.Held + "\n",
		"--after settled --to audit --follow": insertC + "X,held,insert," + o.Held + "\n",
	} {
		expectOutcome(t, untimed(runLine(t, "changes orders --format csv "+flags)), exitDone, icebergHeader+want)
	}
	expectOutcome(t, runLine(t, "changes orders --from audit"), exitFailed, "", "another branch")
	expectOutcome(t, runLine(t, "changes orders --from setled"), exitFailed, "", "setled")

	lines := strings.Split(runLine(t, "history orders").stdout, "\n")
	for version, remark := range map[string]string{o.Refunded: "main", o.Paid: "settled", o.Held: "audit; not in the latest", o.RolledBack: "not in the latest"} {
		found := false
		for _, line := range lines {
			found = found || strings.Contains(line, version) && strings.Contains(line, remark)
		}
		if !found {
			t.Errorf("no line has %s and %q:\n%s", version, remark, strings.Join(lines, "\n"))
		}
	}
}

func TestFollowGoesAlongSnapshots(t *testing.T) {
	o, advance := enterIceberg(t, icebergtest.PaidFile)
	f := startFollowing(t, "--from "+o.Paid)
	advance(icebergtest.InsertedFile)
	f.await(&f.stdout, "C,pending")
	expectOutcome(t, untimed(f.stop()), exitDone, icebergHeader+updateOfA("pending", "paid", o.Paid)+"C,pending,insert,"+o.Inserted+"\n", "resume with --after "+o.Inserted)

	// A commit that was rolled back meanwhile, and one on a branch, are no part of the table.
	advance(icebergtest.RollbackFile)
	f = startFollowing(t, "--after "+o.Inserted)
	advance(icebergtest.LastFile)
	f.await(&f.stdout, "refunded")
	expectOutcome(t, untimed(f.stop()), exitDone, icebergHeader+updateOfA("paid", "refunded", o.Refunded), "resume with --after "+o.Refunded)
}

func TestFollowWaitsForTheFirstSnapshotAndStopsAtARollback(t *testing.T) {
	o, advance := enterIceberg(t, icebergtest.EmptyFile)
	f := startFollowing(t, "--from 2000-01-01")
	advance(icebergtest.RollbackFile - 1)
	f.await(&f.stdout, "C,pending,delete")
	advance(icebergtest.RollbackFile)
	if got := f.end(); got.status != exitFailed || !strings.Contains(got.stderr, "does not follow version "+o.RolledBack) || strings.Count(got.stdout, "\n") != 8 {
		t.Errorf("got %+v", got)
	}
}
