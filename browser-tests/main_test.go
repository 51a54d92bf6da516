// These tests use the built binary in a real Chromium, as a user would.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"lakeglass/browser-tests/internal/harness"
)

var (
	browser *harness.Browser
	server  *harness.Server
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if server, err = harness.Serve(context.Background()); err != nil {
		return err
	}
	defer server.Stop()
	if browser, err = harness.Launch(context.Background()); err != nil {
		return err
	}
	defer browser.Stop()
	if m.Run() != 0 {
		server.Stop()
		fmt.Fprint(os.Stderr, server.Log())
	}
	return nil
}
