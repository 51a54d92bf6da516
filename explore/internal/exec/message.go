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
	opHandOver                   // pass on the groups that tasks have parked
	opMerge                      // take partial groups from another node
	opFinish                     // turn merged groups into stored rows
	opKeep                       // store rows, or divide them among the workers
	opReceive                    // store rows from another node
	opLend                       // return a stored part
	opRelease                    // forget a job
	opForget                     // drop what is cached of some files
	opExamine                    // survey a part of a text file
)

// split is a run of rows that one task reads: of a row group, of a stored part, or a scan.WholeFile.
type split struct {
	file  *source.DataFile // nil for stored rows
	node  int              // the one that has stored rows, or generated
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

// generated is the node of a split whose one column is its positions.
const generated = -1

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
	// stages lie between the filter and the rest, for opAggregate and opKeep.
	stages []*stage
}

// request is a task. What it leaves behind on a node belongs to its job.
type request struct {
	op     operation
	pass   int64 // see memory.Cache
	input  int64 // the job that holds stored splits
	job    int64 // the job that groups are merged into, or rows stored in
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

	// number tells the tasks of one consumer apart, and rises through its rows.
	number int64
	// last says that a node gets about one task of the flow, so that parking groups would gain nothing.
	last bool
	// build reads the other side of a first stage that is a join without a shared table.
	build   *request
	scatter scatter // opKeep

	parts []part   // opMerge, opReceive
	files []string // opForget

	question []byte // opExamine
}

// part is some of one partition's rows: a batch, or where a node has stored it.
type part struct {
	partition, node, index, rows int
	bytes, spilled               int64
	batch                        *vector.Batch
}

type reply struct {
	batch *vector.Batch
	// count is the rows that passed; for opSample, those between the bounds; for opFinish, the bytes spilled.
	count int64
	below int64 // opSample: the rows up to low
	// next is where an opFetch that stopped early would go on, or -1.
	next int64
	// high is set if opTop dropped the rows after it.
	high      *vector.Batch
	exchanged bool // opAggregate sent groups to other nodes
	parked    bool // opAggregate left groups on its node
	parts     []part
	answer    []byte // opExamine

	// steps has the scan, each stage, and the work after them.
	steps []stepReport
	build *reply

	traffic   source.Traffic
	footprint *source.Footprint
	decoded   []chunkMark // the chunks whose data was needed
	described []chunkMark // the last chunk of each whole file whose footer was read
}

// chunkMark is a chunk in the file of one of a request's splits.
type chunkMark struct{ split, chunk int }
