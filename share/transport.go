package share

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"lakeglass/internal/outbound"
)

// retry repeats an attempt whose failure may pass.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	var last *failure
	gaveUp, err := outbound.Retry(ctx, c.options.Attempts, c.options.Backoff, func() (bool, time.Duration, error) {
		err := attempt()
		if last, _ = errors.AsType[*failure](err); last == nil {
			return false, 0, err
		}
		return last.passing, last.retryAfter, err
	})
	if gaveUp != "" {
		return last.final("%s", gaveUp)
	}
	return err
}

// A route is a kind of request, with how long its server may stay silent.
type route struct {
	client   *http.Client
	patience time.Duration
}

// send makes one request of someone. Use passes on the errors of reading the body as they are.
func (c *Client) send(parent context.Context, via route, who string, request *http.Request, use func(*http.Response) error) error {
	ctx, watched, stop := outbound.Watch(parent, via.patience)
	defer stop()
	request.Header.Set("User-Agent", "Lakeglass")
	response, err := via.client.Do(request.WithContext(ctx))
	answered := err == nil
	if answered {
		defer response.Body.Close()
		response.Body = watched(response.Body)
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

func (c *Client) unreachable(who string, err error) *failure {
	passing, cause := outbound.Cause(err)
	f := fail(ErrUnreachable, "cannot reach %s: %s", who, c.redact(cause.Error()))
	f.passing = passing
	return f
}

func (c *Client) redact(text string) string { return redact(text, c.secrets()) }

// refusal words an answer that is not a success.
func (c *Client) refusal(who string, response *http.Response) *failure {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the status says enough
	f := statusFailure(who, response.StatusCode, c.redact(messageIn(body)))
	f.retryAfter = outbound.RetryAfter(response)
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
