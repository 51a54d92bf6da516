// Package server serves the Lakeglass page. It relays local files and shared tables to it, keeps
// the credentials for those out of the browser, and can itself provide tables over Delta Sharing.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"lakeglass/assets"
	"lakeglass/internal/site"
)

// A Server holds a listening socket until Serve returns.
type Server struct {
	listener net.Listener
	http     *http.Server
	app      *app
	url      string
	hasPage  bool
}

// Listen checks the options and takes the address. One that is malformed, or not
// loopback and without an access key, gives a *net.AddrError; other mistakes give an OptionError.
func Listen(options Options) (*Server, error) {
	page, err := site.Load(assets.Built)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	encryption, err := options.encryption()
	if err != nil {
		return nil, err
	}
	a, err := newApp(page, options)
	if err != nil {
		return nil, err
	}
	s := &Server{app: a, hasPage: page != nil, http: &http.Server{
		Handler:           a,
		TLSConfig:         encryption,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
		MaxHeaderBytes:    256 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}}
	if err := s.listen(options); err != nil {
		a.close()
		return nil, err
	}
	return s, nil
}

func (o Options) encryption() (*tls.Config, error) {
	if o.TLSCert == "" && o.TLSKey == "" {
		return nil, nil
	} else if o.TLSCert == "" || o.TLSKey == "" {
		return nil, wrongOption("--tls-cert and --tls-key go together")
	}
	certificate, err := tls.LoadX509KeyPair(o.TLSCert, o.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("the TLS certificate and key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, nil
}

func (s *Server) listen(options Options) (err error) {
	if s.listener, err = net.Listen("tcp", s.app.place.address); err != nil {
		return err
	}
	address, scheme := *s.listener.Addr().(*net.TCPAddr), "http"
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if s.http.TLSConfig != nil {
		scheme = "https"
	}
	if s.app.place.exposed && scheme == "http" && !s.app.callers.secure {
		s.app.log.Warn("other computers can reach this server over plain HTTP, so the key, profiles and data travel unencrypted; see --tls-cert")
	}
	s.url = scheme + "://" + address.String()
	// Browsers share cookies between the ports of a host.
	s.app.callers.cookie = fmt.Sprint(s.app.callers.cookie, "-", address.Port)
	if options.WriteProfile != "" {
		if err = s.app.provided.writeProfile(options.WriteProfile, cmp.Or(s.app.place.publicURL(), s.url)); err != nil {
			_ = s.listener.Close()
		}
	}
	return err
}

// URL is the page's address on this computer.
func (s *Server) URL() string { return s.url + "/" }

// HasPage is false in a binary that was compiled before the page was built.
func (s *Server) HasPage() bool {
	return s.hasPage
}

// Serve answers requests until ctx ends. Requests under way then get a moment to finish.
func (s *Server) Serve(ctx context.Context) error {
	defer s.app.close()
	failed := make(chan error, 1)
	go func() {
		if s.http.TLSConfig != nil {
			failed <- s.http.ServeTLS(s.listener, "", "")
		} else {
			failed <- s.http.Serve(s.listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// The wait is short because clients repeat what is cut, and browsers hold spare connections that never send a request.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	err := s.http.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		err = s.http.Close()
	}
	s.app.drain()
	return err
}
