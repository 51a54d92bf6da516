package share

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"lakeglass/internal/sharewire"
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
	return namesOf(c.list(ctx, c.catalogMeter(), "shares"))
}

// Schemas lists a share's schemas.
func (c *Client) Schemas(ctx context.Context, share string) ([]string, error) {
	return namesOf(c.list(ctx, c.catalogMeter(), "shares", share, "schemas"))
}

func namesOf(items []sharewire.Item, err error) (names []string, _ error) {
	for _, item := range items {
		names = append(names, item.Name)
	}
	return names, err
}

// Tables lists the tables of a schema, or of a whole share if the schema is empty.
func (c *Client) Tables(ctx context.Context, share, schema string) ([]Name, error) {
	return c.tables(ctx, c.catalogMeter(), share, schema)
}

func (c *Client) tables(ctx context.Context, m *meter, share, schema string) (names []Name, err error) {
	path := []string{"shares", share, "schemas", schema, "tables"}
	if schema == "" {
		path = []string{"shares", share, "all-tables"}
	}
	items, err := c.list(ctx, m, path...)
	// The first servers had no all-tables, and the reference server fails it for tables without an id.
	if status := statusOf(err); schema == "" && (status == http.StatusNotFound || status == http.StatusInternalServerError) {
		schemas, err := namesOf(c.list(ctx, m, "shares", share, "schemas"))
		return gather(schemas, err, func(schema string) ([]Name, error) { return c.tables(ctx, m, share, schema) })
	}
	for _, item := range items {
		names = append(names, Name{share, cmp.Or(item.Schema, schema), item.Name})
	}
	return names, err
}

// AllTables lists the tables of every share.
func (c *Client) AllTables(ctx context.Context) ([]Name, error) {
	m := c.catalogMeter()
	shares, err := namesOf(c.list(ctx, m, "shares"))
	return gather(shares, err, func(share string) ([]Name, error) { return c.tables(ctx, m, share, "") })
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

func (c *Client) list(ctx context.Context, m *meter, path ...string) (items []sharewire.Item, err error) {
	params, seen := url.Values{}, pageTokens{}
	if c.options.PageSize > 0 {
		params.Set("maxResults", strconv.Itoa(c.options.PageSize))
	}
	for {
		var page sharewire.Page
		err := c.call(ctx, call{method: http.MethodGet, path: path, params: params}, func(response *http.Response) (err error) {
			page, err = c.readNames(response, m)
			return err
		})
		if statusOf(err) == http.StatusNotFound && len(path) == 1 {
			return nil, fail(ErrNotFound, "%s has no Delta Sharing service at the profile's endpoint (HTTP 404)", c.who)
		}
		if items = append(items, page.Items...); err == nil {
			err = m.turn(seen, page.NextPageToken)
		}
		if err != nil {
			return nil, err
		} else if page.NextPageToken == "" {
			return items, nil
		}
		params.Set("pageToken", page.NextPageToken)
	}
}

func (c *Client) readNames(response *http.Response, m *meter) (page sharewire.Page, err error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(m.most.piece)+1))
	if err != nil {
		return page, err
	} else if len(body) > m.most.piece {
		return page, m.exceeded("a page of over %d MiB", m.most.piece>>20)
	}
	// Unlike Unmarshal, a decoder tells a text that is cut short from one that is not JSON.
	if err := json.NewDecoder(bytes.NewReader(body)).Decode(&page); err != nil {
		return page, c.decodingError(err)
	}
	if slices.ContainsFunc(page.Items, func(item sharewire.Item) bool { return item.Name == "" }) {
		return page, fail(ErrAnswer, "%s listed something without a name", c.who)
	}
	return page, m.count(len(body), len(page.Items))
}
