//go:build !js

package spark

import (
	"context"
	"errors"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lakeglass/internal/sharetest"
	"lakeglass/internal/sparktest"
)

const deletion = "DELETE FROM spark.spark_catalog.shop.orders WHERE note = :note"

func commands(server *sparktest.Server) (sent []sparktest.Statement) {
	for _, statement := range server.Statements() {
		if statement.Command {
			sent = append(sent, statement)
		}
	}
	return sent
}

func TestWrites(t *testing.T) {
	table := sharetest.NewTable(t)
	table.Append(1, 1, 3)
	server := sparktest.Start(t, map[string]string{"orders": table.Dir})
	values := map[string]*string{"note": new("it's")}
	if _, err := connect(t, server.URL, Options{}).PrepareWrite(deletion, values); !errors.Is(err, ErrReadOnly) {
		t.Errorf("without the option: %v", err)
	}
	c := connect(t, server.URL, Options{AllowWrites: true})
	run := func(effect func() error) (*Write, *Outcome, error) {
		t.Helper()
		server.Before(func(_ context.Context, statement sparktest.Statement) error {
			if statement.Command {
				return effect()
			}
			return nil
		})
		w, err := c.PrepareWrite(deletion, values)
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := w.Run(t.Context())
		if sent := commands(server); len(sent) != 1 || sent[0].Values["note"] != "it's" || sent[0].SQL != "DELETE FROM `spark_catalog`.`shop`.`orders` WHERE note = :note" {
			t.Errorf("sent %+v", sent)
		}
		return w, outcome, err
	}

	w, outcome, err := run(func() error { table.Replace(1, 1, 2); return nil })
	if err != nil || outcome.From == nil || *outcome.From != 1 || *outcome.To != 1 || *outcome.Rows[0][0] != "1" || w.Table != "spark.spark_catalog.shop.orders" {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	_, err = w.Run(t.Context())
	wantError(t, err, "sent already")

	// A session that has expired is replaced before the write goes out.
	server.Expire()
	if _, outcome, err = run(func() error { return nil }); err != nil || outcome.From != nil {
		t.Errorf("a write without a commit: %+v, %v", outcome, err)
	}
	for _, loss := range []error{status.Error(codes.Unavailable, "gone"), sparktest.Failure("INVALID_HANDLE.SESSION_CLOSED", "Closed.")} {
		_, _, err = run(func() error { return loss })
		wantError(t, err, "the DELETE was not repeated, and may or may not have taken effect")
	}
}
