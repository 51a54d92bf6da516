//go:build lean

package explore

import (
	"context"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/plan"
	"lakeglass/explore/internal/source"
	"lakeglass/internal/host"
	"lakeglass/internal/tablename"
)

// These stand in for cluster.go. Even its types, left unused, would add to the first load.
type (
	cursor        = *exec.Cursor
	clusterTables struct{}
	clusterUse    struct{}
)

func (s *Session) cursorFor(p *plan.Plan) cursor { return s.node.Open(p.Query) }
func (*Session) adoptCluster(Connector)          {}
func (*Session) adoptServer(host.Host)           {}
func (*clusterTables) forget(string) bool        { return false }
func (*catalog) useCluster(bool) plan.Cluster    { return nil }
func (*clusterUse) traffic() source.Traffic      { return source.Traffic{} }

func (s *Session) reach(_ context.Context, name string, _ bool) (*openTable, error) {
	t, err := s.table(name)
	if err != nil && strings.HasPrefix(name, tablename.Spark+".") {
		return nil, edition.ErrNeedsFull
	}
	return t, err
}
