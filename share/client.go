// Package share is a client of the Delta Sharing protocol: it lists what a provider shares, finds the
// files of any version or range of changes, and reads their bytes, optionally through a disk cache.
//
// It decodes no data. Package share/reader streams a table's rows, and explore/table/shared makes it a table for SQL.
package share

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"lakeglass/internal/outbound"
	"lakeglass/internal/sharewire"
	"lakeglass/internal/turn"
)

// Options are a client's settings. The zero value is a good default.
type Options struct {
	// Cache keeps the bytes that were read. Clients may share one.
	Cache *Cache
	// Transport makes every request: to the provider, its token endpoint and its storage.
	Transport http.RoundTripper
	// Attempts is how often a request is made if it meets 429, 5xx, a lost connection or a cut answer. The default is 5.
	Attempts int
	// Backoff is about the first wait between attempts, which then doubles. The default is 200 ms. Retry-After overrides it.
	Backoff time.Duration
	// Timeout is how long a server may send nothing. The default is 5 minutes for the provider and 1 for storage.
	Timeout time.Duration
	// PageSize is the most items or files to ask for at once. By default the provider decides.
	PageSize int
	// Async offers to poll for the answers to queries, which spares very large tables a gateway's timeout.
	Async bool
	// ParquetFormat asks for the older form of answers, which cannot carry deletion vectors or column mapping.
	ParquetFormat bool
}

// Client talks to one provider. It is safe for concurrent use.
type Client struct {
	profile      *Profile
	options      Options
	api, storage route
	access       *accessToken
	// who is what messages call the provider.
	who string
}

var defaultTransport = outbound.NewTransport()

// NewClient makes no request.
func NewClient(profile *Profile, options Options) *Client {
	options.Attempts, options.Backoff = cmp.Or(max(options.Attempts, 0), 5), cmp.Or(max(options.Backoff, 0), 200*time.Millisecond)
	if options.Transport == nil {
		options.Transport = defaultTransport
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		profile: profile, options: options, who: "the provider at " + profile.endpoint.Host,
		access:  &accessToken{turn: turn.New()},
		api:     route{&http.Client{Transport: options.Transport, CheckRedirect: stay}, cmp.Or(options.Timeout, 5*time.Minute)},
		storage: route{&http.Client{Transport: options.Transport, CheckRedirect: followQuietly}, cmp.Or(options.Timeout, time.Minute)},
	}
}

// followQuietly does not tell the next host which signed URL led to it.
func followQuietly(next *http.Request, earlier []*http.Request) error {
	if next.Header.Del("Referer"); len(earlier) > 5 {
		return errors.New("too many redirects")
	}
	return nil
}

// A call is a request to the provider's endpoint.
type call struct {
	method string
	path   []string
	params url.Values
	// body is sent as JSON unless it is nil.
	body         any
	capabilities string
}

// call hands use each successful answer until it takes one without a passing failure.
func (c *Client) call(ctx context.Context, what call, use func(*http.Response) error) error {
	mayRenew := c.profile.fields().Type == oauthType
	return c.retry(ctx, func() error {
		for {
			authorization, err := c.authorization(ctx)
			if err != nil {
				return err
			}
			request, err := what.request(c.profile.endpoint)
			if err != nil {
				return err
			}
			request.Header.Set("Authorization", authorization)
			err = c.send(ctx, c.api, c.who, request, func(response *http.Response) error {
				if response.StatusCode != http.StatusOK {
					return c.refusal(c.who, response)
				}
				return use(response)
			})
			if statusOf(err) != http.StatusUnauthorized || !mayRenew {
				return err
			}
			mayRenew = false
			c.access.discard(authorization)
		}
	})
}

func (what call) request(endpoint *url.URL) (*http.Request, error) {
	var address strings.Builder
	address.WriteString(endpoint.String())
	for _, segment := range what.path {
		if segment == "" || segment == "." || segment == ".." {
			return nil, fail(ErrNotFound, "%q is not the name of a share, schema or table", segment)
		}
		address.WriteString("/" + url.PathEscape(segment))
	}
	if len(what.params) > 0 {
		address.WriteString("?" + what.params.Encode())
	}
	var body []byte
	if what.body != nil {
		body, _ = json.Marshal(what.body) // of plain fields
	}
	request, err := http.NewRequest(what.method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, fail(ErrProfile, "the profile's endpoint is malformed")
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json; charset=utf-8")
	}
	if what.capabilities != "" {
		request.Header.Set(sharewire.CapabilitiesHeader, what.capabilities)
	}
	return request, nil
}
