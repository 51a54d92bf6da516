// Package remotefiles reads files over HTTP by Range request, for the stores and for the server's relay.
// Its errors state the cause alone, and never hold a URL.
package remotefiles

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"lakeglass/internal/outbound"
	"lakeglass/share"
)

const (
	// Parallel is how many requests one client has under way.
	Parallel = 32
	attempts = 4
	backoff  = 200 * time.Millisecond
	// Patience is how long a server may send nothing.
	Patience = time.Minute
)

// A Place is where a file is, whatever its version.
type Place struct {
	// Name and Host are for messages.
	Name, Host string
	// Key tells the place from every other. It may hold secrets.
	Key string
	// Get asks for a Range, or for the whole file if that is empty. Any status but 200 and 206 is an error.
	// With afresh, it takes no shortcut that it has learnt.
	Get func(ctx context.Context, byteRange string, afresh bool) (*http.Response, error)
}

// Transfers makes one client's requests. It is safe for concurrent use.
type Transfers struct {
	cache *share.Cache
	slots chan struct{}
}

// NewTransfers takes a cache, or nil.
func NewTransfers(cache *share.Cache) *Transfers {
	return &Transfers{cache: cache, slots: make(chan struct{}, Parallel)}
}

// Retry repeats an attempt whose failure may pass, such as one from Cut.
func Retry(ctx context.Context, attempt func() error) error {
	gaveUp, err := outbound.Retry(ctx, attempts, backoff, func() (bool, time.Duration, error) {
		err := attempt()
		failure, mayPass := errors.AsType[passing](err)
		return mayPass, failure.wait, err
	})
	if gaveUp != "" {
		return fmt.Errorf("%w; %s", err, gaveUp)
	}
	return err
}

// send makes one request.
func (t *Transfers) send(parent context.Context, place Place, byteRange string, afresh bool, use func(*http.Response) error) error {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-parent.Done():
		return parent.Err()
	}
	ctx, watched, stop := outbound.Watch(parent, Patience)
	defer stop()
	response, err := place.Get(ctx, byteRange, afresh)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%s did not answer within %s", place.Host, Patience)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	response.Body = watched(response.Body)
	return use(response)
}
