//go:build !js

// Package spark gives a session the tables of a Spark cluster, through Spark Connect.
// SQL names them spark.catalog.schema.table. docs/spark.md says what runs where.
// It is not built for the browser, which reaches the cluster through the server.
package spark

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"

	"lakeglass/internal/turn"
)

// Options are a cluster's settings. The zero value only reads.
type Options struct {
	// AllowWrites lets PrepareWrite take statements that change tables. A session's own statements never do.
	AllowWrites bool
	// Default runs every query on the cluster that can run there, and looks there for any table that the session lacks.
	Default bool
	// TLS may name the certificates to trust, in place of the system's.
	TLS *tls.Config
}

// Cluster is a connector, to be given to explore.NewSession. It connects when it is first used, and is safe for concurrent use.
type Cluster struct {
	address *address
	options Options

	life context.Context
	end  context.CancelFunc

	connecting turn.Lock
	current    *session
	// nextID is the session that the address names, until that is lost.
	nextID string
}

// New takes a connection string, such as sc://host:15002/;use_ssl=true;token=T. No error repeats any of it.
func New(connection string, options Options) (*Cluster, error) {
	a, err := parseAddress(connection)
	if err != nil {
		return nil, err
	}
	c := &Cluster{address: a, options: options, connecting: turn.New(), nextID: a.session}
	c.life, c.end = context.WithCancel(context.Background())
	return c, nil
}

// Close interrupts what is running and ends the Spark session.
func (c *Cluster) Close() {
	c.end()
	_ = c.connecting.Take(context.Background()) // it cannot fail
	defer c.connecting.Give()
	if c.current != nil {
		c.current.close()
		c.current = nil
	}
}

// Name makes it a connector.
func (c *Cluster) Name() string { return "spark" }

// use lends the current session, and gives it up if it turns out to be lost.
func (c *Cluster) use(parent context.Context, work func(context.Context, *session) error) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	s, err := c.borrow(ctx)
	if err == nil {
		err = work(ctx, s)
		s.users.Done()
	} else {
		err = notSent{err}
	}
	if s != nil && isLost(err) && c.connecting.Take(ctx) == nil {
		if c.current == s {
			c.current, c.nextID = nil, ""
			go s.close()
		}
		c.connecting.Give()
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func (c *Cluster) borrow(ctx context.Context) (_ *session, err error) {
	if err := c.connecting.Take(ctx); err != nil {
		return nil, err
	}
	defer c.connecting.Give()
	if c.life.Err() != nil {
		return nil, errors.New("the connection to Spark is closed")
	}
	if c.current == nil {
		if c.current, err = openSession(ctx, c.address, c.nextID, c.options); err != nil {
			return nil, err
		}
	}
	c.current.users.Add(1)
	return c.current, nil
}
