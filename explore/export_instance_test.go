package explore

import "lakeglass/internal/host"

// NewTestInstance is StartInstance without its effect on the process, and with a view of the session.
func NewTestInstance(h host.Host, settings host.Settings, connectors ...Connector) (*Session, func(from int, message []byte)) {
	i := newInstance(h, settings, connectors)
	return i.session, i.receive
}

// Idle is what the cache and the idle buffers hold.
func (s *Session) Idle() (cached, pooled int64) { return s.env.Budget.Idle() }

// Operations of the page.
const (
	PageCancel, PageOpen, PageCombine, PageCloseTable = pageCancel, pageOpen, pageCombine, pageCloseTable
	PageQuery, PageRows, PageCount, PageCloseQuery    = pageQuery, pageRows, pageCount, pageCloseQuery
	PageOpenLogged, PageTableAt, PageRefresh          = pageOpenLogged, pageTableAt, pageRefresh
	PageOffer, PagePutView, PageRemoveView            = pageOffer, pagePutView, pageRemoveView
	PageStream, PageMore, PageReadAs, PageReads       = pageStream, pageMore, pageReadAs, pageReads
)
