//go:build !js

package spark

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"lakeglass/explore/internal/cluster"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/sparklink"
)

// link is a Cluster as the engine and the server see it.
type link struct{ *Cluster }

var _ source.Cluster = link{}

func init() {
	sparklink.Of = func(connector any) sparklink.Link {
		if c, ok := connector.(*Cluster); ok {
			return link{c}
		}
		return nil
	}
}

func (c link) IsDefault() bool { return c.options.Default }

// Read tries a second session if the first is lost before any rows have come.
func (c link) Read(ctx context.Context, text string, emit func(source.Piece) error) error {
	statement, err := cluster.CheckRead(text)
	if err != nil {
		return err
	}
	begun := false
	read := func(ctx context.Context, s *session) error {
		return s.execute(ctx, readPlan(statement), func(data []byte) error {
			piece, err := decodePiece(ctx, data)
			if begun = true; err != nil {
				return fmt.Errorf("the answer from Spark: %w", err)
			}
			return emit(piece)
		})
	}
	if err = c.use(ctx, read); isLost(err) && !begun {
		err = c.use(ctx, read)
	}
	if err == nil && !begun {
		return errors.New("the answer from Spark is empty, without even its columns")
	}
	return c.address.explain(err)
}

func (c link) Serve(ctx context.Context, statement string, out io.Writer) {
	cluster.Serve(ctx, c, statement, out)
}

func (c link) Locate(_ context.Context, _, location string) (string, error) {
	switch {
	case strings.HasPrefix(location, "s3://"):
		return location, nil
	case location == "" || localfiles.IsURL(location) || localfiles.IsShared(location):
		return "", errors.New("it was not opened from a path or an s3 URL")
	}
	path, err := filepath.Abs(location)
	return filepath.ToSlash(path), err
}
