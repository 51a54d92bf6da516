//go:build !js

package spark

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lakeglass/internal/sparktest"
)

func TestConnectionStrings(t *testing.T) {
	for text, want := range map[string]string{
		"sc://cluster":                               "cluster 15002 plain []",
		"sc://cluster:443/":                          "cluster 443 plain []",
		"sc://cluster:443/;use_ssl=true":             "cluster 443 TLS []",
		"sc://cluster/;token=a%2Fb==;user_id=ann":    "cluster 15002 TLS [Bearer a/b==]",
		"sc://[::1]:9/;token=t":                      "::1 9 plain [Bearer t]",
		"sc://localhost/;use_ssl=TRUE;token=t;":      "localhost 15002 TLS [Bearer t]",
		"https://cluster/;token=hidden":              "expected sc://",
		"sc://cluster;token=hidden":                  "expected sc://",
		"sc://hidden@cluster":                        "expected sc://",
		"sc://cluster/path;token=hidden":             "expected sc://",
		"sc://cluster:0/;token=hidden":               "the port must",
		"sc://cluster/;hidden":                       "each parameter",
		"sc://cluster/;token=hidden%zz":              "each parameter",
		"sc://cluster/;token=hidden;use_ssl=yes":     "use_ssl must",
		"sc://cluster/;token=hidden;use_ssl=false":   "a token goes to another computer only over TLS",
		"sc://cluster/;session_id=hidden;token=some": "session_id must",
	} {
		var got string
		if a, err := parseAddress(text); err != nil {
			got = err.Error()
		} else {
			got = a.host + " " + a.port + " " + map[bool]string{false: "plain", true: "TLS"}[a.encrypted] + " [" + strings.Join(a.headers["authorization"], "") + "]"
		}
		if !strings.HasPrefix(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestTLS(t *testing.T) {
	web := httptest.NewTLSServer(nil)
	web.Close()
	trusted := &tls.Config{RootCAs: x509.NewCertPool()}
	trusted.RootCAs.AddCert(web.Certificate())
	secure, plain := sparktest.Start(t, nil, web.TLS.Certificates[0]).URL, sparktest.Start(t, nil).URL
	if got, err := firstCell(t.Context(), connect(t, secure+";use_ssl=true", Options{TLS: trusted}), "SELECT 7"); got != "7" {
		t.Errorf("got %q, %v", got, err)
	}
	for url, cause := range map[string]string{
		secure + ";use_ssl=true": "certificate is not trusted",
		secure:                   "cannot be reached",
		plain + ";use_ssl=true":  "does not answer in TLS",
	} {
		_, err := firstCell(t.Context(), connect(t, url, Options{}), "SELECT 7")
		wantError(t, err, cause)
	}
}

func TestUnreachableClusterIsNamedWithoutItsAddress(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	_, err = firstCell(t.Context(), connect(t, "sc://"+listener.Addr().String()+"/;token=hidden", Options{}), "SELECT 1")
	if want := "the Spark cluster cannot be reached: nothing listens at its address"; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestFailuresAreOneLineWithoutSecrets(t *testing.T) {
	a, _ := parseAddress("sc://cluster/;token=hidden;x-key=private-value")
	for message, want := range map[string]string{
		"\n[PARSE_SYNTAX_ERROR] Syntax error at or near 'x'. SQLSTATE: 42601 (line 1, pos 7)\n\n== SQL ==\nSELECT x":                                     "[PARSE_SYNTAX_ERROR] Syntax error at or near 'x'",
		"java.lang.IllegalStateException: no hidden, no private-value\n\tat org.apache.spark.A.b(A.scala:1)":                                             "no …, no …",
		"Job aborted due to stage failure: Task 0 failed, most recent failure: Lost task 0.0 (TID 1) (n1 executor 2): java.io.EOFException: cut\n\tat x": "cut",
		strings.Repeat("é", 500): strings.Repeat("é", longestMessage) + "…",
		"":                       "the statement failed, and no cause was given",
	} {
		if got := a.explain(status.Error(codes.Internal, message)).Error(); got != "Spark: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReadIsTriedOnASecondSessionAndNoThird(t *testing.T) {
	server := sparktest.Start(t, nil)
	c := connect(t, server.URL, Options{})
	for _, lose := range []func(){func() {}, server.Expire, server.Restart} {
		lose()
		if got, err := firstCell(t.Context(), c, "SELECT 7"); got != "7" {
			t.Errorf("got %q, %v", got, err)
		}
	}
	server.Statements()
	server.Before(func(context.Context, sparktest.Statement) error { return status.Error(codes.Unavailable, "gone") })
	_, err := firstCell(t.Context(), c, "SELECT 7")
	if wantError(t, err, "cannot be reached"); len(server.Statements()) != 2 {
		t.Error("want two tries")
	}
}

func TestCancellingInterruptsTheJob(t *testing.T) {
	server := sparktest.Start(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	server.Before(func(job context.Context, _ sparktest.Statement) error {
		cancel()
		<-job.Done()
		return sparktest.Failure("OPERATION_CANCELED", "Operation has been canceled.")
	})
	if _, err := firstCell(ctx, connect(t, server.URL, Options{}), "SELECT 7"); !errors.Is(err, context.Canceled) || server.Interrupts() != 1 {
		t.Errorf("got %v after %d interrupts", err, server.Interrupts())
	}
}
