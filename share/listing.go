package share

import "time"

// Listing is a provider's whole answer about a table: its state, and the files of a version or of a range of commits.
type Listing struct {
	// State is that of the version, or of the range's first commit.
	State
	// Later has the states that commits within a range brought, oldest first.
	Later []State
	Files []File
	// TableFiles and TableBytes are the size of the whole table, or -1 if the provider does not say.
	TableFiles, TableBytes int64
}

// State is a table's protocol and metadata as of one version.
type State struct {
	Version               int64
	ID, Name, Description string
	// Schema is JSON, as in a Delta log.
	Schema           string
	PartitionColumns []string
	Properties       map[string]string
	// Created is zero if the provider does not say.
	Created time.Time
	// WriterVersion is 0 if the provider answers in the Parquet format.
	ReaderVersion, WriterVersion   int
	ReaderFeatures, WriterFeatures []string
}

// Action is what a version did with a file.
type Action int

const (
	// Added is also the action of every file of a snapshot.
	Added Action = iota
	Removed
	// ChangeData is a file whose rows state their own _change_type.
	ChangeData
)

// File is a Parquet file of a table. Table.ReadAt reads it; its URL stays inside the client.
type File struct {
	Action Action
	// ID is the same in every answer, and made of letters, digits, "-" and "_".
	ID string
	// Size is 0 if the provider does not say.
	Size int64
	// PartitionValues has "" for NULL. It and Stats use the physical names of mapped columns.
	PartitionValues map[string]string
	// Stats is JSON, as in a Delta log, or empty.
	Stats string
	// Version and Time are the commit's. Providers give no Time for the files of the latest snapshot.
	Version int64
	Time    time.Time
	// Deletes is nil unless some of the file's rows are no longer in the table.
	Deletes *DeletionVector
	// BaseRowID and RowVersion are nil unless the table tracks rows.
	BaseRowID, RowVersion *int64
}

// DeletionVector lists deleted rows, in Delta's format: either Inline, as Z85, or in the file with FileID at Offset.
type DeletionVector struct {
	Inline, FileID     string
	Offset, Size, Rows int64
}
