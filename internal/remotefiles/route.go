package remotefiles

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"lakeglass/internal/outbound"
)

const mostRedirects = 10

var errWebPage = errors.New("this is a web page, not a file; use the address that downloads the file itself")

// A route leads from a URL to its file. It follows redirects itself, because
// http.Client repeats the URL in its errors, and sends it on as the Referer.
type route struct {
	transport http.RoundTripper
	start     *url.URL
	// end is where the redirects last led. Going there at once spares a round trip.
	end atomic.Pointer[hop]
}

type hop struct {
	address *url.URL
	// publicOnly is set after a public server, which may not send us into a private network.
	publicOnly bool
}

func (r *route) get(ctx context.Context, byteRange string, afresh bool) (*http.Response, error) {
	if end := r.end.Load(); end != nil && !afresh {
		// It may have been signed for a short time.
		if response, err := r.follow(ctx, *end, byteRange); err == nil || ctx.Err() != nil {
			return response, err
		}
	}
	return r.follow(ctx, hop{address: r.start}, byteRange)
}

func (r *route) follow(ctx context.Context, at hop, byteRange string) (*http.Response, error) {
	for redirects := range mostRedirects {
		response, public, err := r.request(ctx, at, byteRange)
		if err != nil {
			return nil, unreachable(at.address.Host, err)
		}
		if response.StatusCode/100 != 3 {
			if err := accept(at.address.Host, response, byteRange); err != nil {
				_ = response.Body.Close()
				return nil, err
			}
			if redirects > 0 {
				r.end.Store(&at)
			}
			return response, nil
		}
		_ = response.Body.Close()
		next, err := response.Location()
		if err != nil || next.Scheme != "https" && next.Scheme != at.address.Scheme {
			return nil, fmt.Errorf("%s redirects to something that is not a URL, or to a less secure one", at.address.Host)
		}
		at = hop{next, at.publicOnly || public}
	}
	return nil, fmt.Errorf("%s redirects %d times or more", r.start.Host, mostRedirects)
}

// request also says whether the server that answered has a public address.
func (r *route) request(ctx context.Context, at hop, byteRange string) (*http.Response, bool, error) {
	if at.publicOnly {
		ctx = outbound.PublicOnly(ctx, "it has a private address, and a public server redirected to it")
	}
	var public atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		public.Store(outbound.IsPublic(got.Conn.RemoteAddr().String()))
	}})
	// Ranges of a compressed answer count compressed bytes.
	header := http.Header{"Accept-Encoding": {"identity"}, "User-Agent": {"Lakeglass"}}
	request := (&http.Request{Method: http.MethodGet, URL: at.address, Header: header}).WithContext(ctx)
	if byteRange != "" {
		header.Set("Range", byteRange)
	}
	if user := at.address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := r.transport.RoundTrip(request)
	if err == nil {
		response.Request = request
	}
	return response, public.Load(), err
}

// accept fails unless an answer holds bytes of the file.
func accept(host string, response *http.Response, byteRange string) error {
	status := response.StatusCode
	if status != http.StatusOK && status != http.StatusPartialContent {
		err := &StatusError{Host: host, Status: status, Code: outbound.ErrorCode(response),
			Advice: "if the URL is signed, it may have expired, or have lost its end for lack of quotes"}
		if status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500 && status != http.StatusNotImplemented {
			return passing{err, outbound.RetryAfter(response)}
		}
		return err
	}
	if isWebPage(response) {
		return errWebPage
	}
	if byteRange != "" && encodingOf(response) != "" {
		return noRanges(host + " sends the file with a Content-Encoding")
	}
	return nil
}

func encodingOf(response *http.Response) string {
	return strings.TrimPrefix(strings.ToLower(response.Header.Get("Content-Encoding")), "identity")
}

// isWebPage also looks at the first byte, since some servers call everything HTML.
func isWebPage(response *http.Response) bool {
	if _, first, _ := versionOf(response); first != 0 || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return false
	}
	body := bufio.NewReader(response.Body)
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	start, _ := body.Peek(1)
	return bytes.ContainsAny(start, "< \t\r\n")
}
