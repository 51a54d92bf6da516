package explore

import (
	"context"

	"lakeglass/explore/internal/source"
)

// relayStore reads the files of shared tables through the server.
type relayStore struct{ remoteStore }

var _ source.RemoteStore = relayStore{}

const relayStoreName = "relay"

func (relayStore) Name() string { return relayStoreName }

func (relayStore) RequestCost() int64 { return source.PaidRequestCost }

func (relayStore) Size(context.Context, source.Object) (int64, error) { return source.Unknown, nil }

// relayedFolder is a shared table that the server resolves.
type relayedFolder struct{ hostFolder }

var _ source.ResolvedFolder = relayedFolder{}

func (f relayedFolder) Ask(ctx context.Context, question string) (string, error) {
	return f.host.Resolve(ctx, f.id, question)
}

func (f relayedFolder) Object(id, version string) source.Object {
	return source.Object{Store: relayStoreName, Location: f.id + "/" + id, Name: f.name + "/" + id, Version: version}
}
