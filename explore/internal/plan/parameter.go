package plan

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/sql"
)

func (c *clause) parameter(n *sql.Parameter) *expr.Expr {
	c.refuse(n, "a parameter")
	return nil
}
