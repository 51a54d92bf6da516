package plan

// sight is what a query can name, besides the catalog and its own FROM clause.
type sight struct {
	// common holds the WITH tables, innermost last.
	common []*relation
}

// bindings numbers the columns that stand for something else while a statement is bound.
type bindings struct{}
