package explore

import (
	"context"
	"errors"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/host"
)

// StartInstance runs the engine inside one of the page's workers, and returns
// the function that takes its messages without blocking. It is for this
// module's WebAssembly entry point and no part of the Go API.
func StartInstance(h host.Host, settings host.Settings, connectors ...Connector) (receive func(from int, message []byte)) {
	pace.SetYield(h.Yield)
	s := newSession(memory.NewBudget(settings.Memory, settings.Cache), true, append(connectors, hostStore{h}))
	sizes := exec.DefaultSizes()
	sizes.LocalBytes = settings.Cache / 3
	s.node = exec.NewNode(s.env, sizes, settings.ID, settings.Workers, h.Send)
	page := newPageServer(s, func(message []byte) { h.Send(host.Page, message) })
	return func(from int, message []byte) {
		if from == host.Page {
			page.receive(message)
		} else {
			s.node.Receive(from, message)
		}
	}
}

// hostStore reads the files that the page holds. The page lists them itself.
type hostStore struct{ host host.Host }

const hostStoreName = "page"

func (hostStore) Name() string        { return hostStoreName }
func (hostStore) Handles(string) bool { return false }

// Each read of a File is a round trip to another process, of about a millisecond.
func (hostStore) RequestCost() int64 { return 384 << 10 }

func (hostStore) List(context.Context, string) (source.Listing, error) {
	return source.Listing{}, errors.ErrUnsupported
}

func (s hostStore) Size(_ context.Context, object source.Object) (int64, error) {
	return s.host.Size(object.Location)
}

func (s hostStore) Read(_ context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return s.host.Read(object.Location, offset, into)
}
