package exec

import (
	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/scan"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// operation is what a request asks a node to do.
type operation uint8

const (
	opCount     operation = iota // count the rows that pass
	opFetch                      // return rows in source order
	opTop                        // return the first rows of an order
	opSample                     // count and sample a stretch of an order
	opAggregate                  // group rows and pass the partial groups on
	opMerge                      // take partial groups from another node
	opFinish                     // turn merged groups into stored rows
	opRelease                    // forget a job
	opForget                     // drop what is cached of some files
)

// split is a run of rows that one task reads: of a row group, of a stored part, or a scan.WholeFile.
type split struct {
	file  *source.DataFile // nil for stored rows
	chunk int
	rows  source.RowRange
	// base is the position of the chunk's first row. Positions rise through a
	// source, with gaps, and so break ties and name rows between passes.
	base int64
	// live counts the rows that are not deleted. It may be source.Unknown.
	live int64
	// always is set when metadata proves that every row passes the filter.
	always bool
}

func (s split) len() int64   { return s.rows.End - s.rows.Start }
func (s split) first() int64 { return s.base + s.rows.Start }
func (s split) end() int64   { return s.base + s.rows.End }

// counted reports whether live is the number of rows that pass.
func (s split) counted() bool { return s.always && s.live != source.Unknown }

// fragment is the part of a plan that a task runs.
type fragment struct {
	columns []scan.Column // paths are empty for stored rows
	filter  []*expr.Expr
	outputs []*expr.Expr
	order   []SortKey
	sets    [][]*expr.Expr
	calls   []Call
}

// request is a task. Only aggregation leaves anything behind on a node.
type request struct {
	op     operation
	pass   int64 // see memory.Cache
	input  int64 // the job that holds stored splits
	job    int64 // the job that groups are merged into
	splits []split
	fragment

	// opFetch takes rows from position from on, after skipping some that pass,
	// or else exactly the rows at positions, which are ascending.
	from, skip int64
	positions  []int64
	// take and bytes cap the reply of opFetch and opTop.
	take, bytes int64

	// opTop and opSample look at the rows after low, up to and including high.
	// Each is nil, or one row of sort keys and a position.
	low, high *vector.Batch
	reverse   bool
	// opSample keeps the rows whose position hashes to at most rate.
	rate uint64

	parts []part   // opMerge
	files []string // opForget
}

// part is one hash partition's rows. A reply to opFinish leaves out the batch of a large one.
type part struct {
	partition int
	rows      int
	batch     *vector.Batch
}

type reply struct {
	batch *vector.Batch
	// count is the rows that passed; for opSample, those between the bounds.
	count int64
	below int64 // opSample: the rows up to low
	// next is where an opFetch that stopped early would go on, or -1.
	next int64
	// high is set if opTop dropped the rows after it.
	high      *vector.Batch
	exchanged bool // opAggregate sent groups to other nodes
	parts     []part

	traffic   source.Traffic
	decoded   []chunkMark // the chunks whose data was needed
	described []chunkMark // the last chunk of each whole file whose footer was read
}

// chunkMark is a chunk in the file of one of a request's splits.
type chunkMark struct{ split, chunk int }
