// Package outbound has what all requests to providers, object stores and web servers share.
package outbound

import (
	"context"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

// NewTransport keeps enough connections for a parallel scan. It heeds PublicOnly.
func NewTransport() *http.Transport {
	dialer := &net.Dialer{Timeout: 10 * time.Second, ControlContext: CheckConnection}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 64, MaxConnsPerHost: 64,
	}
}

// NotAllowed wraps fs.ErrPermission, so that a client does not try again.
type NotAllowed string

func (n NotAllowed) Error() string { return string(n) }
func (n NotAllowed) Unwrap() error { return fs.ErrPermission }

type publicOnly struct{}

// PublicOnly makes a request fail with the refusal if its host has a private address.
func PublicOnly(ctx context.Context, refusal NotAllowed) context.Context {
	return context.WithValue(ctx, publicOnly{}, refusal)
}

// CheckConnection sees the address that a name resolved to, each time.
func CheckConnection(ctx context.Context, _, address string, _ syscall.RawConn) error {
	if refusal, marked := ctx.Value(publicOnly{}).(NotAllowed); marked && !IsPublic(address) {
		return refusal
	}
	return nil
}

// carrierRange is private in all but name, and some clouds keep services in it.
var carrierRange = netip.MustParsePrefix("100.64.0.0/10")

// IsPublic takes an IP address with a port.
func IsPublic(address string) bool {
	resolved, err := netip.ParseAddrPort(address)
	ip := resolved.Addr().Unmap()
	return err == nil && ip.IsGlobalUnicast() && !ip.IsPrivate() && !carrierRange.Contains(ip)
}
