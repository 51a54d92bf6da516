// Package deltalog has the actions of a Delta log as plain values, tagged as the log spells them.
// The engine imports it, so it must not import a JSON library.
package deltalog

// Protocol is a protocol action. From reader version 3 and writer version 7 on, a list must be present even if empty.
type Protocol struct {
	MinReaderVersion int      `json:"minReaderVersion"`
	MinWriterVersion int      `json:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitzero"`
	WriterFeatures   []string `json:"writerFeatures,omitzero"`
}

// Metadata is a metaData action.
type Metadata struct {
	ID               string            `json:"id"`
	Name             string            `json:"name,omitempty"`
	Description      string            `json:"description,omitempty"`
	Format           Format            `json:"format"`
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
	CreatedTime      int64             `json:"createdTime,omitempty"`
}

// Format names the format of the data files.
type Format struct {
	Provider string            `json:"provider"`
	Options  map[string]string `json:"options,omitzero"`
}

// File is an add, remove or cdc action. A nil partition value is NULL.
type File struct {
	Path             string             `json:"path"`
	PartitionValues  map[string]*string `json:"partitionValues"`
	Size             int64              `json:"size"`
	ModificationTime int64              `json:"modificationTime"`
	DataChange       *bool              `json:"dataChange,omitempty"`
	Stats            string             `json:"stats,omitempty"`
	DeletionVector   *DeletionVector    `json:"deletionVector,omitempty"`
	BaseRowID        *int64             `json:"baseRowId,omitempty"`
	RowVersion       *int64             `json:"defaultRowCommitVersion,omitempty"`
	// Extended says of a remove action that it has the partition values and the size.
	Extended bool `json:"extendedFileMetadata,omitempty"`
}

// The storage types of a deletion vector that is not relative to its table's folder.
const (
	Inline = "i"
	AtPath = "p"
)

// DeletionVector says where a file's deleted rows are listed.
type DeletionVector struct {
	Storage     string `json:"storageType"`
	Location    string `json:"pathOrInlineDv"`
	Offset      *int64 `json:"offset,omitempty"`
	Size        int64  `json:"sizeInBytes"`
	Cardinality int64  `json:"cardinality"`
}

// Action is one line of a commit. One field is set.
type Action struct {
	Protocol   *Protocol `json:"protocol,omitempty"`
	Metadata   *Metadata `json:"metaData,omitempty"`
	Add        *File     `json:"add,omitempty"`
	Remove     *File     `json:"remove,omitempty"`
	ChangeData *File     `json:"cdc,omitempty"`
}
