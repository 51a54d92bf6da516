// Package outbound has the settings of connections to providers and their storage.
package outbound

import (
	"context"
	"net"
	"net/http"
	"syscall"
	"time"
)

// NewTransport keeps enough connections for a parallel scan. Check, unless nil, may refuse an address before it is dialled.
func NewTransport(check func(ctx context.Context, network, address string, conn syscall.RawConn) error) *http.Transport {
	dialer := &net.Dialer{Timeout: 10 * time.Second, ControlContext: check}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 64, MaxConnsPerHost: 64,
	}
}
