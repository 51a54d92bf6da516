package server

import (
	"net/http"
	"strings"
	"testing"

	"lakeglass/internal/sparktest"
)

const sparkDeletion = `{"sql":"DELETE FROM spark.spark_catalog.shop.orders"}`

func writesSent(cluster *sparktest.Server) (n int) {
	for _, statement := range cluster.Statements() {
		if statement.Command || strings.Contains(statement.SQL, "DELETE") {
			n++
		}
	}
	return n
}

func TestSparkIsReadOnlyAndItsAddressStaysOnTheServer(t *testing.T) {
	table := twoVersions(t)
	cluster := sparktest.Start(t, map[string]string{"orders": table.Dir})
	v := visit(t, Options{Spark: cluster.URL, Sources: []string{table.Dir}})
	if shell := v.send("GET /", "").Body.String(); !strings.Contains(shell, `data-spark="read"`) || strings.Contains(shell, cluster.Address) {
		t.Errorf("the shell: %s", shell)
	}
	v.gets("POST "+sparkRoute+"/read", "SELECT concat('rows: ', count(*)) FROM spark_catalog.shop.orders", http.StatusOK, "rows: 2")
	v.gets("POST "+sparkRoute+"/read", "DELETE FROM spark_catalog.shop.orders", http.StatusOK, "refused")
	v.gets("POST "+sparkRoute+"/writes", sparkDeletion, http.StatusForbidden, "--spark-allow-writes")
	v.gets("POST "+sparkRoute+"/writes", `{"sql":"CREATE VIEW v AS SELECT 1"}`, http.StatusNoContent, "")
	v.gets("POST "+sparkRoute+"/writes", `{"sql":`, http.StatusBadRequest, "expected JSON")
	v.gets("POST "+sparkRoute+"/location", "orders", http.StatusOK, "/orders")
	v.gets("POST "+sparkRoute+"/location", "dropped", http.StatusUnprocessableEntity, "was not given it")
	if writesSent(cluster) > 0 {
		t.Error("a write was sent")
	}
}

func TestWriteNeedsItsOwnConfirmationAndGuestsNeverReachSpark(t *testing.T) {
	table := twoVersions(t)
	cluster := sparktest.Start(t, map[string]string{"orders": table.Dir})
	owner := signedIn(t, Options{Spark: cluster.URL, SparkAllowWrites: true, Sources: []string{table.Dir}, StateDir: t.TempDir(), PublicURL: "https://lake.example.com"})
	var prepared struct{ Ticket, Verb string }
	owner.decode("POST "+sparkRoute+"/writes", sparkDeletion, &prepared)
	confirmation := "/writes/" + prepared.Ticket

	_, token := owner.invite(`"table":"orders","hours":1`)
	guest, colleague := owner.stranger(), owner.stranger()
	guest.arrive(token)
	colleague.signIn("/", testKey)
	if strings.Contains(guest.send("GET "+guestPage, "").Body.String(), "data-spark") {
		t.Error("a guest's page knows of Spark")
	}
	for _, route := range []string{"/read", "/location", "/writes", confirmation} {
		guest.gets("POST "+sparkRoute+route, "SELECT 1", http.StatusUnauthorized, "key")
		expect(t, owner.send("POST "+sparkRoute+route, "SELECT 1", "Sec-Fetch-Site", "same-site"), http.StatusForbidden, "")
	}
	colleague.gets("POST "+sparkRoute+confirmation, "", http.StatusGone, "used or has expired")
	owner.gets("POST "+sparkRoute+"/writes/unknown", "", http.StatusGone, "used or has expired")
	if sent := cluster.Statements(); len(sent) > 0 || prepared.Verb != "DELETE" {
		t.Fatalf("%+v; before any confirmation, sent %+v", prepared, sent)
	}

	owner.gets("POST "+sparkRoute+confirmation, "", http.StatusOK, `"table":"spark.spark_catalog.shop.orders"`)
	owner.gets("POST "+sparkRoute+confirmation, "", http.StatusGone, "used or has expired")
	if n := writesSent(cluster); n != 1 {
		t.Errorf("the write was sent %d times", n)
	}
}
