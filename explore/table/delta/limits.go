package delta

// Limits on a log, each far above what real tables bring. docs/limits.md states them.
const (
	// largestLogFile is for the files in JSON, which are read whole.
	largestLogFile = 1 << 30
	largestAction  = 64 << 20
	// mostCommits bounds a replay, a range of changes and a history.
	mostCommits = 1_000_000
	// mostCheckpointRows is for each file of a checkpoint, in which a few bytes can stand for any number of empty rows.
	mostCheckpointRows = 100_000_000
	mostSidecars       = 100_000
	// mostEntries bounds a list or map in an action, such as the table's properties.
	mostEntries = 100_000
	// mostPartitionColumns is low because each partition holds a value for each, whether or not the log spells it.
	mostPartitionColumns = 100
	// maxDepth keeps recursion within a small stack.
	maxDepth = 500
)
