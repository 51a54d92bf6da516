package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"lakeglass/internal/outbound"
	"lakeglass/internal/sharewire"
)

const (
	readerFeatures = "columnmapping,deletionvectors,timestampntz,typewidening,typewidening-preview,v2checkpoint," +
		"vacuumprotocolcheck,varianttype,varianttype-preview,variantshredding,variantshredding-preview"
	longestQuery = time.Hour
)

// page asks for the Delta format alone: given the choice, a provider goes by the first
// version of a range, and so could leave out the deletion vectors of a later one.
func (t *Table) page(ctx context.Context, what call, isRange bool, m *meter) (p *page, err error) {
	format := "responseformat=delta;readerfeatures=" + readerFeatures
	if t.client.options.ParquetFormat {
		format = "responseformat=parquet"
	}
	what.capabilities = format + ";includeendstreamaction=true" + what.capabilities
	err = t.client.call(ctx, what, func(response *http.Response) (err error) {
		attempt := *m
		if p, err = t.client.readPage(response, isRange, &attempt); err == nil {
			*m = attempt
		}
		return err
	})
	return p, err
}

// query follows an answer through any waiting and all its pages.
func (t *Table) query(ctx context.Context, body sharewire.Query) (*page, error) {
	body.MaxFiles = t.client.options.PageSize
	what := call{method: http.MethodPost, path: t.path("query")}
	if t.client.options.Async {
		what.capabilities, body.IdempotencyKey = ";asyncquery=true", rand.Text()
	}
	isRange, deadline := body.StartingVersion != nil, time.Now().Add(longestQuery)
	return t.allPages(body.StartingVersion, func(token string, m *meter) (*page, error) {
		if body.PageToken = token; token != "" {
			body.IncludeRefreshToken, body.RefreshToken = false, ""
		}
		for wait := t.client.options.Backoff; ; wait = min(2*wait, outbound.LongestBackoff) {
			what.body = body
			p, err := t.page(ctx, what, isRange, m)
			switch {
			case err != nil || p.status == nil:
				return p, err
			case strings.EqualFold(p.status.Status, "failed"):
				return nil, fail(ErrUnavailable, "%s reports that the query failed", t.client.who)
			case p.status.QueryID == "":
				return nil, fail(ErrAnswer, "%s started a query without giving its id", t.client.who)
			case time.Now().After(deadline):
				return nil, fail(ErrUnavailable, "%s was still running the query after %s", t.client.who, longestQuery)
			}
			what.path, body = t.path("queries", p.status.QueryID), sharewire.Query{MaxFiles: body.MaxFiles, PageToken: token}
			if err := outbound.Sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
	})
}

func (t *Table) feed(ctx context.Context, from, to Point) (*page, error) {
	params := url.Values{"includeHistoricalMetadata": {"true"}, "includeHistoricalProtocol": {"true"}}
	from.set(params, "startingVersion", "startingTimestamp")
	to.set(params, "endingVersion", "endingTimestamp")
	if size := t.client.options.PageSize; size > 0 {
		params.Set("maxFiles", strconv.Itoa(size))
	}
	return t.allPages(from.version, func(token string, m *meter) (*page, error) {
		if token != "" {
			params.Set("pageToken", token)
		}
		p, err := t.page(ctx, call{method: http.MethodGet, path: t.path("changes"), params: params}, true, m)
		if err == nil && p.status != nil {
			return nil, fail(ErrAnswer, "%s sent a query's status in place of changes", t.client.who)
		}
		return p, err
	})
}

// allPages joins the pages of an answer, or returns none of it. Start is the first version of a range, if that is known.
func (t *Table) allPages(start *int64, get func(token string, m *meter) (*page, error)) (whole *page, err error) {
	m, seen := t.client.tableMeter(), pageTokens{}
	for token := ""; whole == nil || token != ""; {
		p, err := get(token, m)
		if err != nil {
			return nil, err
		}
		p.Version = valueOr(start, p.Version)
		for i := range p.urls {
			p.urls[i].expires = cmp.Or(p.urls[i].expires, timeOf(p.end.Expiration))
		}
		switch {
		case whole == nil:
			whole = p
		case p.Version != whole.Version || p.format != whole.format || p.ID != whole.ID || p.Schema != whole.Schema:
			return nil, fail(ErrAnswer, "%s changed the version or the schema between two pages of one answer", t.client.who)
		default:
			whole.Files, whole.urls, whole.changed = append(whole.Files, p.Files...), append(whole.urls, p.urls...), append(whole.changed, p.changed...)
		}
		token = p.end.NextPageToken
		if err := m.turn(seen, token); err != nil {
			return nil, err
		}
	}
	if whole.Later, err = laterStates(whole.State, whole.changed); err != nil {
		return nil, fail(ErrAnswer, "%s sent %v", t.client.who, err)
	}
	return whole, nil
}
