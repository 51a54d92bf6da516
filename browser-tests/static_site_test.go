package browser_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

// staticSiteTab shows the page as a static host on plain http does: with no server behind it, and in no secure context.
// The host's name is never looked up, since the tab's proxy answers for it.
func staticSiteTab(t *testing.T) *tab {
	t.Helper()
	target, err := url.Parse(server.URL)
	check(t, err)
	serverMarks := regexp.MustCompile(` data-(sources|shares)="[^"]*"`)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header = http.Header{}
		},
		ModifyResponse: func(r *http.Response) error {
			r.Header = http.Header{"Content-Type": r.Header["Content-Type"]}
			if r.Request.URL.Path != "/" {
				return nil
			}
			html, err := io.ReadAll(r.Body)
			err = errors.Join(err, r.Body.Close())
			r.Body = io.NopCloser(bytes.NewReader(serverMarks.ReplaceAll(html, nil)))
			return err
		},
	})
	t.Cleanup(proxy.Close)
	b := openTab(t, "http://lakeglass.test/", proto.TargetCreateBrowserContext{ProxyServer: proxy.URL})
	var secure bool
	b.eval(&secure, `() => isSecureContext`)
	equal(t, "a secure context", secure, false)
	return b
}

func TestStaticSiteSaysThatAProfileNeedsAServer(t *testing.T) {
	b := staticSiteTab(t)
	b.drop(profileFile(t, "acme.share", server.URL, "token", nil))
	contains(t, b.awaitAlert("acme.share"), "lakeglass serve")
}
