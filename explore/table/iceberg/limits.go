package iceberg

// Limits on a table's metadata, each far above what real tables bring. docs/limits.md states them.
const (
	// largestFile is for a metadata file, also once decompressed, and for a manifest or a list of them.
	largestFile   = 512 << 20
	largestHint   = 1 << 20
	mostSnapshots = 1_000_000
	// mostDefaultValues counts those of all columns together. An empty struct stands for a value of each member.
	mostDefaultValues = 200_000

	// largestBlock bounds an Avro block once decompressed. Writers keep theirs near 64 KB, but some put a whole file in one.
	largestBlock      = 128 << 20
	largestAvroSchema = 1 << 20
	// mostAvroFields counts a named type each time that it is used.
	mostAvroFields = 10_000
	// mostRecordValues leaves room for all six metrics of source.MaxColumns columns.
	mostRecordValues = 2_000_000
)
