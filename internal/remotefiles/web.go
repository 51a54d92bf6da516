package remotefiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"lakeglass/internal/outbound"
	"lakeglass/internal/tablename"
	"lakeglass/share"
)

// WebOptions are those of explore/store/http, which explains them.
type WebOptions struct {
	Cache     *share.Cache
	Download  bool
	TempDir   string
	Transport http.RoundTripper
}

// Web finds files by their http or https URLs. It is safe for concurrent use.
type Web struct {
	options   WebOptions
	transfers *Transfers
}

func NewWeb(options WebOptions) *Web {
	if options.Transport == nil {
		options.Transport = outbound.NewTransport()
	}
	return &Web{options, NewTransfers(options.Cache)}
}

// IsWeb reports whether a source is an http or https URL.
func IsWeb(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

var errFolder = errors.New("a URL must name one file, since a folder or a table cannot be listed over HTTP; for one in a bucket, use s3://")

// List gives the one file at a URL.
func (w *Web) List(ctx context.Context, location string) (Listing, error) {
	address, err := url.Parse(location)
	if err != nil || address.Hostname() == "" {
		return Listing{}, errors.New("not a valid URL")
	}
	// Browsers escape a space in a query, and the url package does not.
	address.RawQuery, address.Fragment = strings.ReplaceAll(address.RawQuery, " ", "%20"), ""
	r := &route{transport: w.options.Transport, start: address}
	place := Place{Name: tablename.Shown(location), Host: address.Host, Key: address.String(), Get: r.get}
	file, err := w.transfers.Describe(ctx, place, 1)
	if reason, ok := errors.AsType[noRanges](err); ok && w.options.Download {
		file, err = w.download(ctx, place)
	} else if ok {
		return Listing{}, fmt.Errorf("%w, so the file cannot be read in parts; pass --download to fetch all of it into a temporary file", reason)
	}
	if _, refused := errors.AsType[*StatusError](err); (refused || errors.Is(err, errWebPage)) && strings.HasSuffix(address.Path, "/") {
		err = errFolder
	}
	if err != nil {
		return Listing{}, err
	}
	name := cmp.Or(strings.Trim(path.Base(address.Path), "/."), address.Hostname())
	return Listing{Name: name, Files: []Entry{{name, file}}}, nil
}
