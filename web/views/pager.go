package views

import "fmt"

// A page has pageSize entries, or fewer rows of a table so wide that they would exceed pageCells.
const (
	pageSize  = 50
	pageCells = 10_000
)

// A pager is a place in a long list. Pages count from 1.
type pager struct {
	route             route
	page, size, total int64
}

// pagerOf takes a page past the end as the last, since a list can shrink under a link.
func (r *request) pagerOf(list route, total int64, columns int) (pager, error) {
	page, err := r.numberParam("page", 1)
	p := pager{route: list, total: total, size: int64(min(max(pageCells/max(columns, 1), 1), pageSize))}
	p.page = min(max(page, 1), p.pages())
	return p, err
}

func (p pager) pages() int64  { return max(1, (p.total+p.size-1)/max(p.size, 1)) }
func (p pager) offset() int64 { return (p.page - 1) * p.size }

func (p pager) limit() string { return fmt.Sprintf(" LIMIT %d OFFSET %d", p.size, p.offset()) }

func (p pager) to(page int64) route { return p.route.with("page", digits(page)) }

func (p pager) place() string {
	return fmt.Sprintf("%s–%s of %s", grouped(p.offset()+1), grouped(min(p.offset()+p.size, p.total)), grouped(p.total))
}
