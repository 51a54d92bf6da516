package share

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"lakeglass/internal/sharewire"
)

const (
	largestPage = 64 << 20
	// mostItems stops a provider that pages for ever.
	mostItems = 5_000_000
)

// Name is a table's full name. Providers ignore its case.
type Name struct{ Share, Schema, Table string }

// ParseName splits share.schema.table. Only a share's name may have dots in it.
func ParseName(text string) (Name, error) {
	parts := strings.Split(text, ".")
	if n := len(parts); n >= 3 {
		if name := (Name{strings.Join(parts[:n-2], "."), parts[n-2], parts[n-1]}); name.Share != "" && name.Schema != "" && name.Table != "" {
			return name, nil
		}
	}
	return Name{}, fmt.Errorf("expected share.schema.table, not %q", text)
}

func (n Name) String() string { return n.Share + "." + n.Schema + "." + n.Table }

// Shares lists the shares that the profile may read.
func (c *Client) Shares(ctx context.Context) ([]string, error) {
	return namesOf(c.list(ctx, "shares"))
}

// Schemas lists a share's schemas.
func (c *Client) Schemas(ctx context.Context, share string) ([]string, error) {
	return namesOf(c.list(ctx, "shares", share, "schemas"))
}

func namesOf(items []sharewire.Item, err error) (names []string, _ error) {
	for _, item := range items {
		names = append(names, item.Name)
	}
	return names, err
}

// Tables lists the tables of a schema, or of a whole share if the schema is empty.
func (c *Client) Tables(ctx context.Context, share, schema string) (names []Name, err error) {
	path := []string{"shares", share, "schemas", schema, "tables"}
	if schema == "" {
		path = []string{"shares", share, "all-tables"}
	}
	items, err := c.list(ctx, path...)
	// The first servers had no all-tables, and the reference server fails it for tables without an id.
	if status := statusOf(err); schema == "" && (status == http.StatusNotFound || status == http.StatusInternalServerError) {
		return c.tablesBySchema(ctx, share)
	}
	for _, item := range items {
		names = append(names, Name{share, cmp.Or(item.Schema, schema), item.Name})
	}
	return names, err
}

func (c *Client) tablesBySchema(ctx context.Context, share string) ([]Name, error) {
	schemas, err := c.Schemas(ctx, share)
	return gather(schemas, err, func(schema string) ([]Name, error) { return c.Tables(ctx, share, schema) })
}

// AllTables lists the tables of every share.
func (c *Client) AllTables(ctx context.Context) ([]Name, error) {
	shares, err := c.Shares(ctx)
	return gather(shares, err, func(share string) ([]Name, error) { return c.Tables(ctx, share, "") })
}

func gather(parents []string, err error, tablesOf func(string) ([]Name, error)) (all []Name, _ error) {
	for _, parent := range parents {
		names, err := tablesOf(parent)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", parent, err)
		}
		all = append(all, names...)
	}
	return all, err
}

func (c *Client) list(ctx context.Context, path ...string) (items []sharewire.Item, err error) {
	params, pages := url.Values{}, pager{}
	if c.options.PageSize > 0 {
		params.Set("maxResults", strconv.Itoa(c.options.PageSize))
	}
	for {
		var page sharewire.Page
		err := c.call(ctx, call{method: http.MethodGet, path: path, params: params}, func(response *http.Response) error {
			page = sharewire.Page{}
			err := json.NewDecoder(io.LimitReader(response.Body, largestPage)).Decode(&page)
			for _, item := range page.Items {
				if err == nil && item.Name == "" {
					return fail(ErrAnswer, "%s listed something without a name", c.who)
				}
			}
			return c.decodingError(err)
		})
		if statusOf(err) == http.StatusNotFound && len(path) == 1 {
			return nil, fail(ErrNotFound, "%s has no Delta Sharing service at the profile's endpoint (HTTP 404)", c.who)
		}
		if items = append(items, page.Items...); err == nil {
			err = pages.turn(c.who, page.NextPageToken, len(items))
		}
		if err != nil {
			return nil, err
		} else if page.NextPageToken == "" {
			return items, nil
		}
		params.Set("pageToken", page.NextPageToken)
	}
}

// pager holds the page tokens seen so far.
type pager map[string]bool

func (p pager) turn(who, token string, items int) error {
	if p[token] || items+len(p) > mostItems {
		return fail(ErrAnswer, "the pages of %s never end", who)
	}
	p[token] = true
	return nil
}
