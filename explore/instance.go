package explore

import (
	"context"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/scratch"
	"lakeglass/internal/host"
)

// StartInstance runs the engine inside one of the page's workers, and returns
// the function that takes its messages without blocking. It is for this
// module's WebAssembly entry point and no part of the Go API.
func StartInstance(h host.Host, settings host.Settings, connectors ...Connector) (receive func(from int, message []byte)) {
	pace.SetYield(h.Yield)
	return newInstance(h, settings, connectors).receive
}

type instance struct {
	session *Session
	page    *pageServer
}

func newInstance(h host.Host, settings host.Settings, connectors []Connector) instance {
	if !edition.Full {
		connectors = append(connectors, absentIceberg{})
	}
	s := newSession(memory.NewBudget(settings.Memory, settings.Cache), true, append(connectors, hostStore{h}, remoteStore{hostStore{h}}, relayStore{remoteStore{hostStore{h}}}))
	s.adoptServer(h)
	s.env.Scratch = hostScratch{h}
	sizes := exec.DefaultSizes()
	sizes.LocalBytes = settings.Cache / 3
	s.node = exec.NewNode(s.env, sizes, settings.ID, settings.Workers, h.Send)
	return instance{s, newPageServer(s, hostStore{h}, func(message []byte) { h.Send(host.Page, message) })}
}

func (i instance) receive(from int, message []byte) {
	if from == host.Page {
		i.page.receive(message)
	} else {
		i.session.node.Receive(from, message)
	}
}

// hostScratch spills to the origin-private file system.
type hostScratch struct{ host host.Host }

func (s hostScratch) Create(context.Context) (scratch.File, error) {
	file, err := s.host.Temporary()
	if err != nil {
		return nil, err
	}
	return scratch.Buffered(file), nil
}
