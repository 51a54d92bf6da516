package explore

import (
	"context"
	"strings"

	"lakeglass/explore/internal/source"
)

// remoteStore reads the page's files that come over a network: from their URLs, or through the server.
type remoteStore struct{ hostStore }

var _ source.RemoteStore = remoteStore{}

const remoteStoreName = "remote"

func (remoteStore) Name() string { return remoteStoreName }

// The page's user may be on a slow or metered line.
func (remoteStore) ScanGap() int64 { return source.PaidRequestCost }

func (s remoteStore) Fetch(_ context.Context, object source.Object, offset int64, into []byte, report func(int64)) <-chan error {
	return s.host.Read(object.Location, offset, into, 0, report)
}

// storeOf takes one of the page's ids, which assets/src/engine/files.ts marks.
func storeOf(id string) string {
	if strings.HasPrefix(id, "r") {
		return remoteStoreName
	}
	return hostStoreName
}
