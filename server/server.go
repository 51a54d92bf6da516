// Package server serves the Lakeglass page on this computer, and relays to it the files that it was started with.
package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"lakeglass/assets"
	"lakeglass/internal/site"
)

// Options says where to listen and what to offer.
type Options struct {
	// Addr is a loopback host and a port. Port 0 picks a free one.
	Addr string
	// Sources are the files, folders and globs that the page opens when it loads.
	Sources []string
}

// A Server holds a listening socket until Serve returns.
type Server struct {
	listener net.Listener
	http     *http.Server
	hasPage  bool
}

// Listen checks the sources and takes the address. A malformed or non-loopback address gives a *net.AddrError.
func Listen(options Options) (*Server, error) {
	address, err := loopbackAddress(options.Addr)
	if err != nil {
		return nil, err
	}
	page, err := site.Load(assets.Built)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	handler, err := newHandler(page, options.Sources)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	return &Server{listener: listener, hasPage: page != nil, http: &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
	}}, nil
}

// URL is the page's address.
func (s *Server) URL() string {
	return fmt.Sprintf("http://%s/", s.listener.Addr())
}

// HasPage is false in a binary that was compiled before the page was built.
func (s *Server) HasPage() bool {
	return s.hasPage
}

// Serve answers requests until ctx ends. Requests under way then get a moment to finish.
func (s *Server) Serve(ctx context.Context) error {
	failed := make(chan error, 1)
	go func() { failed <- s.http.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// The wait is short because requests only read, and browsers hold spare connections that never send one.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	err := s.http.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		return s.http.Close()
	}
	return err
}

// loopbackAddress refuses any address that other computers could reach, since the server has no access control.
func loopbackAddress(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", err
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", &net.AddrError{Addr: address, Err: "the port must be a number from 0 to 65535"}
	}
	if !isLoopback(host) {
		return "", &net.AddrError{Addr: address, Err: "not a loopback address; the server has no access control, " +
			"so it listens only on 127.0.0.1, [::1] or localhost"}
	}
	if strings.EqualFold(host, "localhost") {
		// A hosts file could point the name elsewhere.
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
