package cluster

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/explore/internal/wire"
	"lakeglass/internal/host"
)

// The server answers a read with frames: a length in four bytes, a kind, and then that kind's content.
// A page may be older than its server, so another layout needs other kinds.
const (
	pieceFrame = iota + 1
	failureFrame
	endFrame
)

// Serve runs a read for the page's engine. What goes wrong is in the answer.
func Serve(ctx context.Context, link source.Cluster, statement string, out io.Writer) {
	send := func(kind int, content func(*wire.Writer)) error {
		w := &wire.Writer{Data: make([]byte, 4)}
		w.Int(kind)
		content(w)
		binary.BigEndian.PutUint32(w.Data, uint32(len(w.Data)-4))
		_, err := out.Write(w.Data)
		return err
	}
	err := link.Read(ctx, statement, func(piece source.Piece) error {
		return send(pieceFrame, func(w *wire.Writer) {
			w.Strings(piece.Names)
			w.Int64(piece.Bytes)
			piece.Batch.Encode(w)
		})
	})
	// If these cannot be sent, the page has gone.
	if err != nil {
		_ = send(failureFrame, func(w *wire.Writer) { w.String(err.Error()) })
	} else {
		_ = send(endFrame, func(*wire.Writer) {})
	}
}

// Relay is the cluster as the page's engine reaches it, through the server.
type Relay struct{ Server host.Poster }

func (Relay) Name() string    { return "spark" }
func (Relay) IsDefault() bool { return false }

var errCut = errors.New("the server's answer from Spark was cut short; if the server was restarted, reload the page")

func (r Relay) Read(ctx context.Context, statement string, emit func(source.Piece) error) error {
	body, err := r.Server.Post(ctx, "read", statement)
	if err != nil {
		return err
	}
	defer body.Close()
	for {
		frame, err := readFrame(body)
		if err := pace.Check(ctx); err != nil {
			return err
		}
		switch kind := frame.Int(); {
		case err != nil:
			return errCut
		case kind == endFrame:
			return nil
		case kind == failureFrame:
			return errors.New(frame.Text())
		case kind != pieceFrame:
			return errCut
		}
		piece := source.Piece{Names: frame.Strings(), Bytes: frame.Int64(), Batch: vector.DecodeBatch(frame)}
		if frame.Err != nil || piece.Batch == nil || len(piece.Names) != len(piece.Batch.Columns) {
			return errCut
		} else if err := emit(piece); err != nil {
			return err
		}
	}
}

func readFrame(from io.Reader) (*wire.Reader, error) {
	var length [4]byte
	if _, err := io.ReadFull(from, length[:]); err != nil {
		return &wire.Reader{}, err
	}
	// What a proxy sends in the server's place can spell any length.
	const mostTrusted = 4 << 20
	size := int64(binary.BigEndian.Uint32(length[:]))
	frame := bytes.NewBuffer(make([]byte, 0, min(size, mostTrusted)+bytes.MinRead))
	_, err := io.CopyN(frame, from, size)
	return &wire.Reader{Data: frame.Bytes()}, err
}

// Locate asks where the server has a table that it offers under a name.
func (r Relay) Locate(ctx context.Context, name, _ string) (string, error) {
	body, err := r.Server.Post(ctx, "location", name)
	if err != nil {
		return "", err
	}
	defer body.Close()
	location, err := io.ReadAll(body)
	return string(location), err
}
