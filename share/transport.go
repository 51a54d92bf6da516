package share

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	longestBackoff = 10 * time.Second
	// A server that asks for more patience than this gets an error instead.
	longestRetryAfter = 2 * time.Minute
)

var errStalled = errors.New("stalled")

// retry repeats an attempt whose failure may pass, with waits that double.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	backoff := c.options.Backoff
	for attempts := 1; ; attempts++ {
		err := attempt()
		f, known := errors.AsType[*failure](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !known || !f.passing:
			return err
		case f.retryAfter > longestRetryAfter:
			return f.final("it asks to wait %s", f.retryAfter.Round(time.Second))
		case attempts >= c.options.Attempts:
			return f.final("gave up after %d attempts", attempts)
		}
		if err := sleep(ctx, max(f.retryAfter, backoff/2+rand.N(backoff))); err != nil {
			return err
		}
		backoff = min(2*backoff, longestBackoff)
	}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A route is a kind of request, with how long its server may stay silent.
type route struct {
	client   *http.Client
	patience time.Duration
}

// send makes one request of someone. Use passes on the errors of reading the body as they are.
func (c *Client) send(parent context.Context, via route, who string, request *http.Request, use func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	watchdog := time.AfterFunc(via.patience, func() { cancel(errStalled) })
	defer watchdog.Stop()
	request.Header.Set("User-Agent", "Lakeglass")
	response, err := via.client.Do(request.WithContext(ctx))
	answered := err == nil
	if answered {
		defer response.Body.Close()
		response.Body = watchedBody{response.Body, func() { watchdog.Reset(via.patience) }}
		err = use(response)
	}
	_, known := errors.AsType[*failure](err)
	switch {
	case err == nil || known:
		return err
	case parent.Err() != nil:
		return parent.Err()
	case answered && ctx.Err() != nil:
		return failForNow(ErrCut, "the answer of %s was cut short: nothing more came for %s", who, via.patience)
	case answered:
		return failForNow(ErrCut, "the answer of %s was cut short", who)
	case ctx.Err() != nil:
		return fail(ErrUnreachable, "%s did not answer within %s", who, via.patience)
	}
	return c.unreachable(who, err)
}

type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b watchedBody) Read(into []byte) (int, error) {
	defer b.alive()
	return b.ReadCloser.Read(into)
}

func (c *Client) unreachable(who string, err error) *failure {
	// The outer errors repeat the URL and the address.
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	if outer, ok := errors.AsType[*net.OpError](err); ok {
		err = outer.Err
	}
	f := failForNow(ErrUnreachable, "cannot reach %s: %s", who, c.redact(err.Error()))
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || isLookup && lookup.IsNotFound || errors.Is(err, fs.ErrPermission) || errors.Is(err, http.ErrSchemeMismatch) {
		f.passing = false
	}
	return f
}

func (c *Client) redact(text string) string { return redact(text, c.secrets()) }

// refusal words an answer that is not a success.
func (c *Client) refusal(who string, response *http.Response) *failure {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the status says enough
	f := statusFailure(who, response.StatusCode, c.redact(messageIn(body)))
	f.retryAfter = retryAfter(response.Header.Get("Retry-After"))
	return f
}

func statusFailure(who string, status int, message string) (f *failure) {
	detail := fmt.Sprintf("(HTTP %d)", status)
	if message != "" {
		detail = fmt.Sprintf("(HTTP %d: %s)", status, message)
	}
	switch {
	case status < http.StatusBadRequest:
		f = fail(ErrAnswer, "%s redirects elsewhere (HTTP %d), and credentials are not sent on; put the final address in the profile", who, status)
	case status == http.StatusUnauthorized:
		f = fail(ErrRefused, "%s refused the profile's credentials %s; they may have been revoked or rotated", who, detail)
	case status == http.StatusForbidden:
		f = fail(ErrRefused, "%s refused access %s", who, detail)
	case status == http.StatusNotFound:
		f = fail(ErrNotFound, "%s has no such share, schema or table %s", who, detail)
	case status == http.StatusTooManyRequests:
		f = failForNow(ErrUnavailable, "%s is limiting requests %s", who, detail)
	case status == http.StatusRequestTimeout || status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		f = failForNow(ErrUnavailable, "%s failed %s", who, detail)
	default:
		f = fail(ErrRejected, "%s rejected the request %s", who, detail)
	}
	f.status, f.detail = status, detail
	return f
}

// messageIn knows the errors of the protocol, of Databricks and of OAuth. A proxy's HTML is left out.
func messageIn(body []byte) string {
	var said struct {
		Message     string `json:"message"`
		Description string `json:"error_description"`
		Code        string `json:"errorCode"`
		OtherCode   string `json:"error_code"`
		OAuthCode   string `json:"error"`
	}
	_ = json.Unmarshal(body, &said) // it keeps the fields that fit
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, "<") || strings.HasPrefix(text, "{") {
		text = ""
	}
	return cmp.Or(said.Message, said.Description, said.Code, said.OtherCode, said.OAuthCode, text)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}
