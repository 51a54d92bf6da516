package provider

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"

	"lakeglass/share"
)

// directOrigin is never looked up. Messages show its host.
const directOrigin = "http://this-server"

// Profile is the text of a profile for a provider at an origin.
func Profile(origin, token string) []byte {
	text, _ := json.MarshalIndent(map[string]any{"shareCredentialsVersion": 1, "endpoint": origin + Prefix, "bearerToken": token}, "", "  ")
	return append(text, '\n')
}

// Client reaches the provider without a socket, and so whatever its address and certificate, until stop is called.
func (p *Provider) Client(cache *share.Cache) (client *share.Client, stop func(), err error) {
	profile, err := share.ParseProfile(Profile(directOrigin, p.token))
	if err != nil {
		return nil, nil, err
	}
	pipes := &pipeListener{accepted: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: p.Handler(directOrigin)}
	go func() { _ = server.Serve(pipes) }() // it ends when it is closed
	transport := &http.Transport{DialContext: pipes.dial, MaxIdleConnsPerHost: 16, MaxConnsPerHost: 32}
	return share.NewClient(profile, share.Options{Cache: cache, Transport: transport, Attempts: 2}), func() { _ = server.Close() }, nil
}

type pipeListener struct {
	accepted chan net.Conn
	closed   chan struct{}
	closing  sync.Once
}

func (l *pipeListener) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.accepted <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
